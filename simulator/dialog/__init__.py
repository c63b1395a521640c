"""The shopper and the assistant, and the flow that comes of their meeting. Nothing here knows a word."""
