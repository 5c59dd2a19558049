import pytest

from sandbox.blockkit import block_problems, view_problems
from sandbox.words import of_blocks
from tests.sandbox.kit import actions, button, buttons, field, markup, modal, option, plain, rich, section, table

FAULTY = {
    "1 to 3000 characters": [section("")],
    "must be 1 to 3000": [section("x" * 3001)],
    "1 to 150 characters": [{"type": "header", "text": plain("x" * 151)}],
    "unsupported type: mrkdwn": [{"type": "header", "text": markup("x")}],
    "1 to 2000 characters": [section("a", fields=[plain("x" * 2001)])],
    "1 to 10 items": [section("a", fields=[plain("x")] * 11)],
    "0 to 50 items": [section("a")] * 51,
    "block_id 'a' already exists": [section("a", block_id="a"), section("b", block_id="a")],
    "action_id 'go' already exists": [actions(button(), button())],
    "1 to 25 items": [actions()],
    "1 to 75 characters": [actions(button("x" * 76))],
    "a string of 1 to 2000": [actions(button(value=""))],
    "primary or danger": [actions(button(style="default"))],
    "must not be null": [section("a", accessory=None)],
    "additional property: colour": [section("a", colour="red")],
    "additional property: emoji": [{"type": "section", "text": markup("a") | {"emoji": True}}],
    "1 to 5 items": [actions({"type": "overflow", "options": [option(letter) for letter in "abcdef"]})],
    "among options": [field("A", "static_select", options=[option("a")], initial_option=option("b"))],
    "initial options": [field("A", "checkboxes", options=[option("a")], initial_options=[])],
    "file_input is not allowed": [field("A", "file_input")],
    "missing required field: alt_text": [{"type": "image", "image_url": "https://example.com/a.png"}],
    "only one": [table(["a"]), table(["b"])],
    "must not be empty": [rich({"type": "text", "text": ""})],
    "not allowed in rich_text": [{"type": "rich_text", "elements": [{"type": "text", "text": "a"}]}],
    "unsupported type: carousel": [{"type": "carousel"}],
}


@pytest.mark.parametrize("problem", FAULTY)
def test_faulty_blocks_are_refused_with_the_cause(problem):
    assert problem in " ".join(block_problems(FAULTY[problem], "message"))


def test_blocks_at_their_limits_are_accepted():
    blocks = [section("x" * 3000, fields=[plain("x" * 2000)] * 10), buttons("x" * 2000), table(["a"] * 20)]
    assert block_problems(blocks + [section("a")] * 47, "message") == []


@pytest.mark.parametrize(
    ("view", "problem"),
    [
        (modal(name="x" * 25), "1 to 24 characters"),
        (modal(table(["a"])), "only a message may have a table"),
        (modal() | {"private_metadata": "x" * 3001}, "0 to 3000 characters"),
        ({"type": "modal", "title": plain("a"), "blocks": [field("A", "datepicker")]}, "needs a submit button"),
        (modal(field("A", "number_input", is_decimal_allowed=True, initial_value="1,000")), "invalid initial_value"),
    ],
)
def test_faulty_views_are_refused_with_the_cause(view, problem):
    assert problem in " ".join(view_problems(view, "modal"))


def test_words_are_read_as_slack_would_show_them():
    text = markup("*Paid* by <@U1> to A &amp; B, snake_case_name: <https://example.com|see> &lt;!here&gt;")
    blocks = [{"type": "section", "text": text}, section("*kept*"), table(["a", "b"]), buttons()]

    shown = of_blocks(blocks, {"U1": "Ana"}.get)

    assert shown == "Paid by @Ana to A & B, snake_case_name: see <!here>\n*kept*\na | b"
