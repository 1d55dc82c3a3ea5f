import pytest
from hypothesis import given
from hypothesis import strategies as st

from host_app.commands.cache import CompletionCache, Question
from host_app.commands.catalogue import Catalogue
from host_app.commands.pacing import PAUSE, Pacer
from host_app.commands.ranking import Index, matched_letters
from host_app.domain.command import Suggestions
from host_app.domain.errors import LineError
from host_app.domain.server import ServerState
from host_app.safety.hidden import visible
from tests.support.commands import command


def catalogue(status="ready", **servers):
    return Catalogue(
        ServerState(server, status, prompts=tuple(command(name, server=server) for name in names))
        for server, names in servers.items()
    )


def test_a_short_name_needs_to_be_unique_even_among_servers_that_are_down():
    both = catalogue("failed", a=["x", "y"], b=["x"])
    assert both.require("/y").command.word == "/a:y"
    with pytest.raises(LineError, match="/a:x or /b:x"):
        both.require("/x")


def test_a_server_cannot_shadow_a_builtin_or_another_server():
    found = catalogue(a=["new", "b:x"], b=["y"])
    assert found.require("/new").command.kind == "builtin"
    assert found.require("/a:new").command.kind == "prompt"
    assert found.read("/b:x") is None


@pytest.mark.parametrize("typed", ["/s:My%20Prompt", '/s:"My Prompt"', '/"My Prompt"'])
def test_a_name_with_a_space_can_be_typed(typed):
    assert catalogue(s=["My Prompt"]).require(typed).command.name == "My Prompt"


NAMES = st.text('a :%"/20审\u200b\n\ufe0f', min_size=1, max_size=4)


@given(st.dictionaries(NAMES, st.lists(NAMES, unique=True, max_size=4), max_size=3))
def test_any_name_has_a_visible_word_that_means_it_alone(servers):
    found = Catalogue(
        ServerState(s, "ready", prompts=tuple(command(name, server=s) for name in names))
        for s, names in servers.items()
    )
    for prompt in found.prompts:
        assert visible(prompt.word) == prompt.word
        assert found.require(prompt.word + " ").command is prompt


RANKED = [
    command("other", description="Finds a review"),
    command("rather_evil_wisdom"),
    command("inspect", title="Review code"),
    command("code_review"),
    command("review_plan"),
    command("unrelated"),
]


def names(commands):
    return [found.name for found in commands]


def test_names_rank_before_titles_then_scattered_letters_then_descriptions():
    assert names(Index(RANKED).search("rev")) == [
        "review_plan",
        "code_review",
        "inspect",
        "rather_evil_wisdom",
        "other",
    ]


def test_recent_prompts_lead_but_not_over_a_name_typed_in_full():
    index = Index([*RANKED, command("review")])
    assert names(index.search("", ["/s:unrelated", "/s:other"]))[:2] == ["unrelated", "other"]
    assert names(index.search("rev", ["/s:unrelated", "/s:inspect"]))[0] == "inspect"
    assert names(index.search("review", ["/s:inspect"]))[:2] == ["review", "inspect"]


@given(st.lists(st.text("rev_s:[\\^", max_size=4), max_size=5))
def test_a_search_does_not_depend_on_the_searches_before_it(queries):
    index = Index(RANKED)
    for query in queries:
        assert index.search(query) == Index(RANKED).search(query)


@pytest.mark.parametrize(
    ("query", "marks"),
    [("rev", [[8, 9, 10], []]), ("cr", [[3, 8], []]), ("look", [[], [0, 1, 2, 3]]), ("zz", [[], []])],
)
def test_matched_letters_are_marked(query, marks):
    assert matched_letters(query, "/s:code_review", "Look") == marks


QUESTION = Question("identity", 1, "/s:p", "a", (), "p")


def test_an_answer_is_cached_for_its_own_question_and_for_thirty_seconds():
    now = [0.0]
    cache = CompletionCache(lambda: now[0])
    cache.put(QUESTION, Suggestions(("python",)))
    others = {"identity": "x", "generation": 2, "word": "/s:q", "argument": "b", "context": (("b", "1"),), "value": ""}
    assert [cache.get(QUESTION._replace(**{key: value})) for key, value in others.items()] == [None] * 6
    now[0] = 29
    assert cache.get(QUESTION).values == ("python",)
    now[0] = 31
    assert cache.get(QUESTION) is None


def test_the_cache_is_bounded():
    cache = CompletionCache()
    for number in range(3000):
        cache.put(QUESTION._replace(value=str(number)), Suggestions(("x",)))
    assert cache.get(QUESTION._replace(value="0")) is None
    assert cache.get(QUESTION._replace(value="2999"))


def test_the_nearest_answer_is_narrowed_in_either_direction():
    cache = CompletionCache()
    cache.put(QUESTION, Suggestions(("php", "numpy", "python"), 3))
    assert cache.narrowed(QUESTION._replace(value="py")).values == ("python", "numpy")
    assert cache.narrowed(QUESTION._replace(value="")).values == ("php", "numpy", "python")


def test_a_first_key_asks_at_once_and_a_burst_waits():
    pacer = Pacer()
    assert [pacer.delay(0, "a"), pacer.delay(0.01, "a"), pacer.delay(0.02, "b"), pacer.delay(1, "b")] == [
        0,
        PAUSE,
        0,
        0,
    ]


@given(st.lists(st.tuples(st.floats(0.001, 0.3), st.sampled_from("ab")), min_size=20, max_size=80))
def test_no_typing_sends_more_than_eight_requests_in_a_second(keys):
    pacer, now, sent = Pacer(), 0.0, []
    for pause_after, place in keys:
        if (delay := pacer.delay(now, place)) < pause_after:
            sent.append(now + delay)
            pacer.sent(sent[-1])
        now += pause_after
    assert all(ninth - first >= 1 for first, ninth in zip(sent, sent[8:], strict=False))
