"""`serve` starts nothing empty over what its data folder holds."""

import shutil
import subprocess

import pytest

from tests.stack import PARETOQ, Stack, environment

pytestmark = pytest.mark.real_redis

MANIFEST = "redis/appendonlydir/appendonly.aof.manifest"
LOG = "redis/appendonlydir/appendonly.aof.1.incr.aof"


@pytest.fixture(scope="module")
def written_by_redis(tmp_path_factory):
    folder = tmp_path_factory.mktemp("written")
    with Stack() as stack:
        redis = stack.start("redis").redis
        for key in "abc":
            redis.set(key, "kept")
        redis.save()
        shutil.copytree(stack.folder, folder / "redis", ignore=shutil.ignore_patterns("*.log"))
    return folder


def leave_only_a_snapshot(folder):
    shutil.rmtree(folder / "redis/appendonlydir")


def lose_the_manifest(folder):
    (folder / MANIFEST).unlink()


def garble_the_log(folder):
    (folder / LOG).write_bytes((folder / LOG).read_bytes().replace(b"$4", b"??", 1))


def cut_the_log_after_a_clean_stop(folder):
    (folder / "redis/stopped-cleanly").touch()
    (folder / LOG).write_bytes((folder / LOG).read_bytes()[:-5])


def garble_the_database(folder):
    (folder / "frontiers").mkdir()
    (folder / "frontiers/paretoq.sqlite3").write_bytes(b"no database " * 500)


def data_in(folder):
    files = [path for path in folder.rglob("*") if path.suffix in (".rdb", ".aof", ".manifest", ".sqlite3")]
    return {path: path.read_bytes() for path in files}


@pytest.mark.parametrize(
    ("damage", "found", "advice"),
    [
        (leave_only_a_snapshot, "dump.rdb is a snapshot", "CONFIG SET appendonly yes"),
        (lose_the_manifest, "not its manifest", "Bring back"),
        (garble_the_log, "may be damaged", "check-aof --fix"),
        (cut_the_log_after_a_clean_stop, "may be damaged", "check-aof --fix"),
        (garble_the_database, "is damaged", "paretoq restore"),
    ],
)
def test_serve_says_what_it_found_and_leaves_it_alone(written_by_redis, tmp_path, damage, found, advice):
    shutil.copytree(written_by_redis, tmp_path, dirs_exist_ok=True)
    tmp_path.chmod(0o755)
    damage(tmp_path)
    before = data_in(tmp_path)
    command = [*PARETOQ, "serve", "--port", "0", "--data-dir", tmp_path]
    refusal = subprocess.run(command, env=environment(), capture_output=True, text=True, timeout=60)
    assert (refusal.returncode, found in refusal.stderr, advice in refusal.stderr) == (2, True, True), refusal.stderr
    assert all(path.read_bytes().startswith(content) for path, content in before.items())  # a sound log may grow
    assert tmp_path.stat().st_mode & 0o777 == 0o700
