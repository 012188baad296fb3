"""Everything that paretoq keeps in Redis: format version 3.

Every key starts with the configured prefix and a colon. Owners and frontier names are percent-encoded, so no text
of a user's can name another key. Times are milliseconds on Redis's clock. "Packed" is `paretoq_runtime.packing`.

key                            type    holds                                               lasts
format                         string  the format version                                  for ever
database                       string  the identity of the frontiers' database             for ever
clock                          string  when a scheduler last looked at the clock           for ever
gaps                           zset    starts of times that no scheduler saw, by their end the last thousand
sequence                       string  the last number given to a job or a message         for ever
counts                         hash    "<status> <tool>": jobs stored now                  for ever
totals                         hash    running totals for metrics                          for ever
usage                          hash    owner: the sum of the `bytes` of what it stores     for ever
frontier_bytes                 hash    owner: the part of that which is in the database    while it has any
terms                          string  the limits on new work that an API last sent        for ever
job:<id>                       hash    a job: state, packed `input`, result in `out:<n>`   until retention ends
index:<owner>:<status>:<tool>  zset    job ids by sequence number                          as its jobs
waiting:<queue>                zset    queued job ids by sequence number; also `parts`     until claimed
lane:<queue>:<owner>:<lane>    zset    a sub-queue, "<priority>:<name>", of those ids      the same
turns:<queue>:<owner>          zset    its sub-queues by priority and slot time            while it has any
turns:<queue>                  zset    owners that wait, by slot time                      the same
spent:<pool>                   hash    owner: slot time, for `short` or `long` workers     while anyone waits
notes:<pool>:<owner>           hash    claims that passed over a priority; express misses  while it waits
due, retry                     zset    scheduled jobs; jobs for a second express try       until claimed
due_went                       string  that the last long claim was of a due job           until the next
part:<job>.<n>                 hash    a part of a split job, with its packed `tasks`      until it is done
parts:<job>                    set     the ids of those                                    the same
paused                         zset    split jobs of which no part runs, by since when     ten seconds
found:<job>:<stage>            list    its partial sums, packed                            until the job is final
parked:<owner>                 zset    jobs that wait for storage, by since when           until memory is free
parked                         zset    the owners that have such jobs                      the same
celery:<queue>                 list    Celery messages, each good for one claim            until taken
leases                         zset    attempt tokens by deadline                          until the attempt ends
lease:<token>                  hash    the attempt's worker, jobs, sub-queue and times     the same
suspects                       hash    worker: the token of the isolated job that it runs  the same
sweep                          hash    when leases were last swept, and any grace period   for ever
batch:<id>                     hash    a batch and its counts; job n is job:<id>-<n>       until retention ends
batches:<owner>                zset    batch ids by sequence number                        as its batches
staging                        zset    batches being written, by last write                until accepted or cleared
finished                       zset    "job:<id>", "batch:<id>", "delivery:<id>" by time   until retention ends
idempotency:<owner>:<hash>     string  a request's fingerprint and the id that it made     as that job or batch
receipts:<owner>               zset    the latest deletions, for their retries             an hour
dataset:<owner>:<id>           hash    `summary`, chunks by number, and `users`            retention after last use
datasets                       zset    "<owner>:<id>" by last use                          as its data sets
uploads                        zset    data sets being written, by last write              until whole or cleared
delivery:<id>                  hash    an event, its hook with the secret, its attempts    until retention ends
deliveries:<owner>[:<subject>] zset    delivery ids by sequence number                     the same
outbox:<owner>:<receiver>      zset    pending delivery ids by when they are due           until final
outbox:<owner>, outbox         zset    receivers and owners, by their soonest delivery     the same
disabled:<owner>               zset    receivers that answered 410, by when                until a test or resend
workers, schedulers            zset    live processes by when they count as gone           seconds

Those fields of a job whose names do not say what they hold:

place               its sequence number
labels              JSON for people to read its result by; `labels_bytes` is its length
limit               its time limit, in seconds
bytes               what it counts for against its owner's quota; a record with none counts for nothing
token               that of the attempt that holds it
strikes, pardons    how many of its attempts ended in a counted crash, and in a shared one
requeued, idle      when it was queued again, while it waits; and for how long it has waited like that before
needs, parked       while it waits for storage: for how many bytes, and since when
staged, size        how many chunks of its result are written ahead; and the bytes of the result's JSON
due                 for a frontier's scheduled run, when that was due
tries               how often an express slot has tried it
stages, done        once it is split: the stages that have partial sums, and the sum of its parts' progress
ran, ticked         once it is split: for how long it has run, and when that was last counted

The channel `finished` carries the ids of jobs and batches as they become final, and a lone job's small result.
`paretoq_runtime.results` describes the chunks of a result.
"""

import secrets
from urllib.parse import quote

FORMAT_VERSION = 3
BROKER = "celery:"
CHANNEL = "finished"


def segment(text: str) -> str:
    return quote(text, safe="")


def owned(owner: str, name: str) -> str:
    return f"{segment(owner)}:{segment(name)}"


def receipt_key(owner: str, digest: str) -> str:
    return f"receipt:{segment(owner)}:{digest}"


def new_id() -> str:
    return secrets.token_hex(12)
