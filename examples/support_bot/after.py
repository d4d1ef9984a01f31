"""A support bot that answers a question and asks for stars."""

import sys

from openai import OpenAI

from hitrate_client import Recorder

openai = OpenAI()
hitrate = Recorder()

question = sys.argv[1]
reply = openai.chat.completions.create(model="gpt-4.1-mini", messages=[{"role": "user", "content": question}])
ref = hitrate.record_reply(reply, task=question, category="support")
print(reply.choices[0].message.content)
stars = int(input("How many stars, from 1 to 5? "))
hitrate.report_grade(ref=ref, name="stars", value=stars)
print("Thank you." if stars >= 4 else "A person will write to you.")
