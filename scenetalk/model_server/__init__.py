"""Talking to a model behind an OpenAI-compatible server. Only `client` needs the `llm` extra."""

from scenetalk.model_server.messages import Message, Reply, answer_in

__all__ = ["Message", "Reply", "answer_in"]
