"""Dumps of each released storage format, with what the API answered from them. The data is made up.

From format 3 on, the frontiers are in a backup beside the dump, which is also a database of that release's schema.
`python -m tests.stored_formats` writes the files of a new format. A file that exists is never rewritten.
"""

from base64 import b64decode, b64encode


def make_dump(redis):
    """Plain values rather than DUMP's, which are tied to a version of Redis."""
    readers = {
        b"string": lambda key: b64encode(redis.get(key)).decode(),
        b"hash": lambda key: {name.decode(): b64encode(value).decode() for name, value in redis.hgetall(key).items()},
        b"zset": lambda key: [[member.decode(), score] for member, score in redis.zrange(key, 0, -1, withscores=True)],
    }
    is_long_lived = [
        key for key in redis.scan_iter() if key.split(b":")[1] not in (b"celery", b"workers", b"schedulers")
    ]
    return {key.decode(): readers[redis.type(key)](key) for key in sorted(is_long_lived)}


def load_dump(redis, dump):
    for key, value in dump.items():
        if isinstance(value, str):
            redis.set(key, b64decode(value))
        elif isinstance(value, dict):
            redis.hset(key, mapping={name: b64decode(each) for name, each in value.items()})
        else:
            redis.zadd(key, dict(value))
