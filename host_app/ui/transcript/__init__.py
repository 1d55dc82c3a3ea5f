"""The transcript: the widget that shows a conversation, at a cost that does not grow with the conversation's length.

The modules of this package share these terms:

- An **entry** is one item of the conversation: a typed message, an inserted prompt, a reply or a tool call. Its
  **number** is its position in the chat.
- A **piece** is the unit of drawing: a few lines of text, code or Markdown, a line of labels, an image or a gap. Each
  entry is turned into a list of pieces (`pieces/`, `markdown/splitting.py`).
- A **run** is a stretch of text in one style or an icon, such as a label or a button in a line of labels.
- A **box** is the border or background that neighbouring pieces share, such as a card or a code block.
- The **outline** is the whole conversation as one sequence of pieces, built on demand (`pieces/outline.py`).
- A **key** is a piece's address in the outline: its entry's number, and its own number within that entry.
- A piece's **weight** is its estimated height in lines, which is known without laying it out.
- The **drawn range** is the part of the outline that is in the Qt document (`document.py`). It covers the viewport and
  some room on either side, and moves as the user scrolls (`view.py`).
"""
