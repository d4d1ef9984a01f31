"""Records every answer of a LangChain chat model, through a callback."""

import sys
from typing import Any

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatGeneration, LLMResult
from langchain_openai import ChatOpenAI

from hitrate_client import Recorder


class RecordAnswers(BaseCallbackHandler):
    def __init__(self, recorder: Recorder, task: str) -> None:
        self.recorder, self.task = recorder, task

    def on_llm_end(self, response: LLMResult, **_: Any) -> None:
        generation = response.generations[0][0]
        if isinstance(generation, ChatGeneration) and isinstance(message := generation.message, AIMessage):
            about, usage = message.response_metadata, message.usage_metadata
            tokens = (about.get("logprobs") or {}).get("content") or []
            self.recorder.record(
                ref=message.id,
                category="support",
                judge=about.get("model_name"),
                task=self.task,
                answer=generation.text,
                logprobs=[token["logprob"] for token in tokens] or None,
                input_tokens=usage["input_tokens"] if usage else None,
                output_tokens=usage["output_tokens"] if usage else None,
            )


if __name__ == "__main__":
    question = sys.argv[1]
    with Recorder() as hitrate:
        model = ChatOpenAI(model="gpt-4.1-mini", logprobs=True)
        print(model.invoke(question, {"callbacks": [RecordAnswers(hitrate, question)]}).text)
