"""Records the final answer of a pydantic-ai agent."""

import asyncio
import sys

from pydantic_ai import Agent

from hitrate_client import Recorder


async def main(question: str) -> None:
    with Recorder() as hitrate:
        async with Agent("openai:gpt-4.1-mini") as agent:
            result = await agent.run(question)
        hitrate.record(
            ref=result.run_id,
            category="support",
            judge=result.response.model_name,
            task=question,
            answer=result.output,
            input_tokens=result.usage.input_tokens,
            output_tokens=result.usage.output_tokens,
        )
        print(result.output)


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1]))
