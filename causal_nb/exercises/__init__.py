"""The course's predictions, exercises and homework. Each lesson's questions are in a TOML file in `lessons/`."""

import tomllib
from pathlib import Path

from causal_nb.errors import known
from causal_nb.exercises.cards import Feedback, Prediction
from causal_nb.exercises.homework import Homework
from causal_nb.exercises.marking import mistake_in

__all__ = ["Homework", "Lesson"]

FOLDER = Path(__file__).parent / "lessons"


class Lesson:
    """The questions of one lesson, by its number or by the path of a TOML file of your own.

    >>> Lesson(1).check("adjusted", 0.826).right
    False
    """

    def __init__(self, which: int | str | Path):
        if isinstance(which, int):
            numbered = {str(int(path.stem)): path for path in sorted(FOLDER.glob("*.toml"))}
            which = numbered[known(str(which), numbered, "lesson")]
        questions = tomllib.loads(Path(which).read_text(encoding="utf-8"))
        self.predictions, self.exercises = questions.get("predict", {}), questions.get("exercise", {})

    def predict(self, name: str) -> Prediction:
        """A question whose choices each open, on a click, to say whether they are right and why."""
        return Prediction(**self.predictions[known(name, self.predictions, "prediction")])

    def check(self, name: str, answer: object) -> Feedback:
        """Mark an answer, and explain a wrong one. `...` stands for no answer yet."""
        exercise = self.exercises[known(name, self.exercises, "exercise")]
        right, says = None, "Replace the `...` and run the cell again."
        if answer is not ...:
            mistake = mistake_in(answer, exercise)
            right, says = (None, says) if mistake is ... else (mistake is None, mistake or exercise["why"])
        return Feedback(right, says, exercise["hint"], exercise["solution"], exercise["why"])
