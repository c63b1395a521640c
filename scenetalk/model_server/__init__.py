"""Talking to a model behind an OpenAI-compatible server. Only `client` needs the `llm` extra."""

from scenetalk.model_server.messages import Ending, Message, Reply, answer_in, data_address, whole_characters

__all__ = ["Ending", "Message", "Reply", "answer_in", "data_address", "whole_characters"]
