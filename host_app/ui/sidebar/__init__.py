"""The sidebar with its list of chats, and the page that searches them."""
