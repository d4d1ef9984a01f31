from hitrate.domain.question import Question, choose, lettered

TINY = "HuggingFaceTB/SmolLM2-135M-Instruct"


def ask(judge, task="Keep this lead?", options=("keep", "drop"), *, explain=False):
    return judge.judge(Question(task, lettered(options)), explain=explain)


def separation(verdict):
    return choose(verdict.probabilities).separation
