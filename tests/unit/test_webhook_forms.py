import base64
import time
from email.utils import formatdate

import pytest

from paretoq_specs.errors import InvalidInput
from paretoq_specs.webhooks import Hook, checked_hook
from paretoq_worker.webhook_sender import retry_after_s

EVENT = {"type": "webhook.test", "timestamp": "2026-01-01T00:00:00Z", "text": "Of `[a](b)` it is said", "data": {}}


def checked(url, stored=(), **fields):
    return checked_hook({"url": url, **fields}, url.split("/")[2], "", stored=stored)


def secret_of(length):
    return "whsec_" + base64.b64encode(b"k" * length).decode()


def test_a_new_secret_has_24_to_64_bytes_and_a_stored_one_may_have_any():
    url = "https://example.org/hook"
    assert [bool(checked(url, secret=secret_of(length)).secret) for length in (24, 64)] == [True, True]
    for length in (3, 23, 65):
        with pytest.raises(InvalidInput, match="24 to 64 bytes"):
            checked(url, secret=secret_of(length))
    assert checked(url, [Hook(url, secret_of(3))], secret=secret_of(3)).secret == secret_of(3)


@pytest.mark.parametrize(
    ("url", "body"),
    [
        ("https://example.org/hook", EVENT),
        ("https://notdiscord.com/hook", EVENT),
        ("https://hooks.slack.com/services/T/B/x", {"text": EVENT["text"]}),
        ("https://chat.googleapis.com/v1/spaces/A/messages?key=k", {"text": EVENT["text"]}),
        ("https://discord.com/api/webhooks/1/x", {"content": EVENT["text"], "allowed_mentions": {"parse": []}}),
        ("https://discord.com/api/webhooks/1/x/slack", {"text": EVENT["text"]}),
    ],
)
def test_each_receiver_gets_only_the_fields_that_it_takes(url, body):
    assert Hook.of(checked(url).stored).body_of(EVENT) == body


def test_teams_gets_a_card_in_which_nothing_is_markdown():
    url = "https://prod-01.westus.logic.azure.com/workflows/x"
    body = Hook.of(checked(url).stored).body_of(EVENT)
    [attachment] = body["attachments"]
    assert (body["type"], attachment["contentType"]) == ("message", "application/vnd.microsoft.card.adaptive")
    [block] = attachment["content"]["body"]
    assert [(run["type"], run["text"]) for run in block["inlines"]][1] == ("TextRun", "[a](b)")
    assert checked(url, [Hook(url)]).body_of(EVENT) == checked(url, format="standard").body_of(EVENT) == EVENT


def test_a_long_text_is_cut_to_what_discord_takes_with_no_name_left_open():
    text = checked("https://example.org", format="discord").body_of(EVENT | {"text": "`@everyone` " * 500})["content"]
    assert (len(text) <= 2000, text.count("`") % 2) == (True, 0)


def test_retry_after_is_seconds_or_a_date():
    assert retry_after_s(formatdate(time.time() + 7200, usegmt=True)) == pytest.approx(7200, abs=60)
    headers = ("120", "", "soon", "-5", "Sun, 06 Nov 1994 08:49:37 GMT", "9" * 400)
    assert list(map(retry_after_s, headers)) == [120, 0, 0, 0, 0, 86_400]
