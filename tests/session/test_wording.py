"""The review's title and route for each origin of its content."""

import pytest

from host_app.domain.command import Call, Command
from host_app.domain.content.expansion import Screened
from host_app.domain.server import ServerState
from host_app.session.consent import wording
from host_app.session.consent.review import Review, ReviewContext


@pytest.mark.parametrize(
    ("origin", "title", "source"),
    [
        (ServerState("s", source="run me"), "Review word", "s (run me)"),
        ("file", "Review word", "you (a file on this computer)"),
        ("message", "Review your message", "you (typed or pasted)"),
        ("system-prompt", "Review your system prompt", "you (typed or pasted)"),
        ("imported-system-prompt", "Review the imported system prompt", "an import (a file)"),
        ("imported-conversation", "Review the imported conversation", "an import (a file)"),
    ],
)
def test_title_and_route_name_the_origin(origin, title, source):
    context = ReviewContext(origin, endpoint=None)
    review = Review(Screened(Call(Command("file", "word", "", "word"), {}), ()), context)
    assert wording.title(review) == title
    assert wording.route(context) == f"From {source} · no model is connected, so nothing is sent"
    assert wording.route(context._replace(endpoint="a model")) == f"From {source} · goes to a model"
