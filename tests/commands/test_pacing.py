from hypothesis import given
from hypothesis import strategies as st

from host_app.commands.pacing import PAUSE, Pacer


def test_a_first_key_asks_at_once_and_a_burst_waits():
    pacer = Pacer()
    keys = [(0, "a"), (0.01, "a"), (0.02, "b"), (1, "b")]
    assert [pacer.delay(now, place) for now, place in keys] == [0, PAUSE, 0, 0]


@given(st.lists(st.tuples(st.floats(0.001, 0.3), st.sampled_from("ab")), min_size=20, max_size=80))
def test_no_typing_sends_more_than_eight_requests_in_a_second(keys):
    pacer, now, sent = Pacer(), 0.0, []
    for pause_after, place in keys:
        if (delay := pacer.delay(now, place)) < pause_after:
            sent.append(now + delay)
            pacer.sent(sent[-1])
        now += pause_after
    assert all(ninth - first >= 1 for first, ninth in zip(sent, sent[8:], strict=False))
