"""The one table of questions: their names, their arguments, the clauses that they take, and where they live.

The grammar's function names, reading and spelling, completion, help, refusals and dispatch all come from it. A
question's package is named here and not imported, so that a run loads only the one that it uses.
"""

from collections.abc import Mapping
from functools import cache
from importlib import import_module
from types import ModuleType
from typing import Generic, Literal, NamedTuple, TypeAlias, TypeVar

from msgspec import Struct

from symbn.model.events import Event, Term
from symbn.model.questions import SAMPLERS, Actions, Expression, Probability, Question, Relation, Unknown

T = TypeVar("T")


class Kind(NamedTuple, Generic[T]):
    """A kind of argument, whose value is a T."""

    words: str


# Before the bar, in this order.
FORMULA = Kind[Expression]("a formula")
RELATION = Kind[Relation]("a comparison")
"""Stands between two formulas."""
DISTRIBUTION = Kind[Probability]("one probability")
TERM = Kind[Term]("one variable, or arithmetic on variables")
UNKNOWN = Kind[Unknown]("one entry or letter")
UNKNOWNS = Kind[tuple[Unknown, ...]]("entries or letters")
VARIABLES = Kind[tuple[int, ...]]("variables")
ANY_VARIABLES = Kind[tuple[int, ...]]("variables, or none")
VARIABLE_OR_ALL = Kind[int | None]("one variable, or *")
SET = Kind[tuple[int, ...]]("a variable or a set of them")
AGAINST = Kind[tuple[int, ...] | None]("a semicolon, and variables or *")
DECISIONS = Kind[Actions]("actions")
# After the bar, or alone if nothing can stand before it.
INTERVENTIONS = Kind[Actions]("do(...)")
EVIDENCE = Kind[Event]("evidence")
EACH_STATE = Kind[tuple[int, ...]]("bare names")
# After the brackets.
BEFORE = Kind[int | None]("a decision")

Clause: TypeAlias = Literal[
    "with",
    "with … in",
    "with … ~",
    "in terms of",
    "over",
    "step",
    "sharing equally",
    "order",
    "using enumeration",
    "using jointree",
    "using a sampler",
]
Trait: TypeAlias = Literal[
    "needs arcs",  # It is about the arcs, though it takes `with`.
    "needs no arcs",  # A joint table can answer it, though it takes no `with`.
    "refuses uncertain evidence",
    "gives a joint probability",  # So the scale of uncertain evidence shows in its answer.
    "averages over bare names",  # It has no row for each of their states, so Jeffrey's rule may stand beside them.
    "has parts",  # Its working is made of those of other questions.
]
_NUMBERS: tuple[Clause, ...] = ("with", "in terms of")
_PLANS: tuple[Clause, ...] = ("order", "using enumeration", "using jointree")


class Home(Struct, frozen=True, order=True):
    """Where a question lives, under `symbn.questions`.

    `package.module` has the function `solver`, and `package.explain.module` has `explain`. The package itself has the
    question's record, and its `answer` class.
    """

    package: str
    module: str
    solver: str
    answer: str

    def load(self, part: Literal["package", "solver", "explanation"]) -> ModuleType:
        inner = {"package": "", "solver": f".{self.module}", "explanation": f".explain.{self.module}"}[part]
        return import_module(f"symbn.questions.{self.package}{inner}")


class Form(Struct, frozen=True):
    """One kind of question. `record` is its class in the home's package, and `arguments` are that class's fields.

    `sharing equally` is listed only where the question itself varies every entry. Any question takes it when one
    changes. `methods` are the other homes that a `using` clause leads to, and `hint` answers wrong arguments.
    """

    name: str
    example: str
    meaning: str
    record: str
    arguments: Mapping[str, object]
    clauses: tuple[Clause, ...]
    home: Home
    methods: Mapping[str, Home] = {}
    hint: str = ""
    aliases: tuple[str, ...] = ()
    traits: tuple[Trait, ...] = ()

    @property
    def is_function(self) -> bool:
        """Whether it is written as its name and its arguments. The others have rules of their own in the grammar."""
        return self.name.isidentifier() and self.name != "P"

    @property
    def is_about_arcs(self) -> bool:
        """As a rule, a question is about the arcs if it has no use for other numbers."""
        return "needs arcs" in self.traits or not ("with" in self.clauses or "needs no arcs" in self.traits)

    def takes(self, kind: Kind[T]) -> bool:
        return kind in self.arguments.values()


_BY_METHOD: dict[str, Home] = {
    "jointree": Home("jointree", "propagation", "propagate", "ProbabilityAnswer"),
    **{name: Home("sampling", "estimate", "estimate", "EstimateAnswer") for name in SAMPLERS},
}
_GIVEN = {"given": EVIDENCE, "actions": INTERVENTIONS}
_CONSTRAINT = {"left": FORMULA, "relation": RELATION, "right": FORMULA}

# fmt: off
FORMS = (
    Form("P", "P(B | J, M)", "a probability or a distribution",
         "Probability", {**_GIVEN, "each": EACH_STATE}, (*_NUMBERS, *_PLANS, "using a sampler"),
         Home("probability", "posterior", "posterior", "ProbabilityAnswer"), _BY_METHOD),
    Form("P(*)", "P(* | J, M)", "every variable's marginal",
         "Marginals", _GIVEN, (*_NUMBERS, *_PLANS, "using a sampler"),
         Home("probability", "marginals", "marginals", "ProbabilityAnswer"), _BY_METHOD),
    Form("do(X = *)", "P(J | do(A = *))", "the effect of each action",
         "EachAction", {}, (*_NUMBERS, *_PLANS),
         Home("causes", "surgery", "each_action", "EffectsAnswer")),
    Form("a formula", "P(j | b) * P(b) / P(j)", "arithmetic on answers",
         "Expression", {}, (*_NUMBERS, *_PLANS),
         Home("arithmetic", "calculation", "calculate", "ArithmeticAnswer")),
    Form("a sum", "Σ_a P(a | b) P(j | a)", "a sum or a maximum over states",
         "Sum", {}, _NUMBERS,
         Home("sums", "tabulation", "work_out", "TableAnswer")),
    Form("a table", "α P(B) Σ_a P(a | B) P(j | a)", "a formula for each state of its bare names",
         "Tabulation", {}, _NUMBERS,
         Home("sums", "tabulation", "work_out", "TableAnswer")),
    Form("==", "P(B | J, M) == 0.284", "whether an answer is right",
         "Claim", {"of": FORMULA, "claimed": FORMULA}, (*_NUMBERS, *_PLANS),
         Home("checking", "verdict", "judge", "VerdictAnswer")),
    Form("<", "P(B | J) > P(E | J)", "whether one answer is less than another, or greater",
         "Inequality", _CONSTRAINT, (*_NUMBERS, *_PLANS),
         Home("arithmetic", "inequality", "compare", "InequalityAnswer")),
    Form("E", "E[J + M | B]", "the mean of a number",
         "Mean", {"term": TERM, **_GIVEN}, (*_NUMBERS, "order", "using enumeration"),
         Home("moments", "moments", "moment", "MomentAnswer"), traits=("has parts",)),
    Form("Var", "Var[J + M | B]", "its variance",
         "Variance", {"term": TERM, **_GIVEN}, (*_NUMBERS, "order", "using enumeration"),
         Home("moments", "moments", "moment", "MomentAnswer"), traits=("has parts",)),
    Form("series", "series(J, M | B)", "each one's own distribution, as over time",
         "Course", {"over": VARIABLES, **_GIVEN}, _NUMBERS,
         Home("time", "series", "series", "ProbabilityAnswer")),
    Form("=", "P(J | A, B) = P(J | A)", "whether an identity holds, and why",
         "Equation", {"of": FORMULA, "claimed": FORMULA}, _NUMBERS,
         Home("checking", "identity", "compare_sides", "IdentityAnswer")),
    Form("mutual _|_", "B _|_ E _|_ J", "mutual independence, by the arcs",
         "MutualSeparation", {}, (),
         Home("checking", "identity", "mutual", "IdentityAnswer")),
    Form("MPE", "MPE(J, M)", "the most probable states of all the rest",
         "MostProbableExplanation", _GIVEN, (*_NUMBERS, "order"),
         Home("most_probable", "maximising", "most_probable", "MostProbableAnswer"),
         hint="For chosen variables, write MAP(X, Y | evidence).", traits=("gives a joint probability",)),
    Form("MAP", "MAP(B, E | J, M)", "the most probable states of these variables",
         "MostProbable", {"over": VARIABLES, **_GIVEN}, (*_NUMBERS, "order"),
         Home("most_probable", "maximising", "most_probable", "MostProbableAnswer"),
         traits=("gives a joint probability",)),
    Form("_|_", "B _|_ E | A", "d-separation",
         "Separation", {}, (),
         Home("structure", "separation", "separation", "SeparationAnswer")),
    Form("_|_ in a context", "B _|_ E | A = T", "independence given some states",
         "SeparationInContext", {}, (*_NUMBERS, "order", "using enumeration"),
         Home("structure", "separation", "in_context", "SeparationAnswer")),
    Form("not _|_", "B not _|_ E | A", "d-connection",
         "Connection", {}, (),
         Home("structure", "separation", "connection", "SeparationAnswer")),
    Form("independent", "independent(B, E | A = F)", "whether independence holds in these numbers",
         "Independence", {"left": SET, "right": SET, "given": EVIDENCE, "each": EACH_STATE},
         (*_NUMBERS, "order", "using enumeration"),
         Home("structure", "independence", "independence", "IndependenceAnswer"),
         hint="Put sets in braces, as in independent({X, Y}, Z)."),
    Form("blanket", "blanket(A)", "the Markov blanket",
         "Blanket", {"variable": VARIABLE_OR_ALL}, (),
         Home("structure", "separation", "markov_blanket", "BlanketAnswer"), aliases=("MB",)),
    Form("separator", "separator(B, J)", "a smallest set that d-separates them",
         "Separator", {"left": SET, "right": SET}, (),
         Home("structure", "separation", "separator", "SeparatorAnswer"),
         hint="Put sets in braces, as in separator({X, Y}, Z)."),
    Form("separators", "separators(B, J)", "all the minimal ones",
         "Separators", {"left": SET, "right": SET}, (),
         Home("structure", "separation", "separators", "SeparatorsAnswer"),
         hint="Put sets in braces, as in separators({X, Y}, Z)."),
    *(Form(name, f"{name}(A)", f"a variable's {name}",
           name.capitalize(), {"of": VARIABLES}, (),
           Home("structure", "vocabulary", "relatives", "KinAnswer"))
      for name in ("parents", "children", "ancestors", "descendants", "nondescendants")),
    Form("paths", "paths(B, J)", "the paths between two, or the maximal ones",
         "Paths", {"ends": ANY_VARIABLES}, (),
         Home("structure", "vocabulary", "routes", "PathsAnswer"), aliases=("trails",)),
    Form("directed_paths", "directed_paths(B, J)", "those that follow the arrows",
         "DirectedPaths", {"ends": ANY_VARIABLES}, (),
         Home("structure", "vocabulary", "routes", "PathsAnswer")),
    Form("topological", "topological(E, B, A, M, J)", "whether parents come first, or such an order",
         "Topological", {"order": ANY_VARIABLES}, (),
         Home("structure", "vocabulary", "topological", "TopologicalAnswer")),
    Form("independences", "independences()", "the local or the ordered Markov property",
         "Independences", {}, ("order",),
         Home("structure", "vocabulary", "markov_property", "IndependencesAnswer"), aliases=("independencies",),
         hint="For the ordered ones, add a clause: order X, Y, Z."),
    Form("adjust", "adjust(P(J | do(A)))", "the minimal back-door sets",
         "Adjust", {"of": DISTRIBUTION}, (),
         Home("causes", "adjustment", "adjust", "BackDoorAnswer"), traits=("refuses uncertain evidence",)),
    Form("backdoors", "backdoors(P(J | do(A)))", "all the back-door sets",
         "Backdoors", {"of": DISTRIBUTION}, (),
         Home("causes", "adjustment", "adjust", "BackDoorAnswer"), traits=("refuses uncertain evidence",)),
    Form("identify", "identify(P(j | do(a)))", "an effect as a formula in what is observed",
         "Identify", {"of": DISTRIBUTION}, _NUMBERS,
         Home("causes", "identification", "identify", "IdentificationAnswer"),
         traits=("needs arcs", "refuses uncertain evidence")),
    Form("joint", "joint()", "the factorisation of the joint distribution",
         "Joint", {}, (),
         Home("structure", "factorisation", "factorise", "JointAnswer"),
         hint="For a joint distribution, write P(X, Y).", traits=("needs no arcs",)),
    Form("parameters", "parameters()", "the count of free numbers",
         "Parameters", {}, (),
         Home("structure", "factorisation", "factorise", "ParametersAnswer"), traits=("needs no arcs",)),
    Form("orders", "orders(P(B | J))", "the best elimination orders",
         "Orders", {"of": DISTRIBUTION}, (),
         Home("structure", "orders", "best_orders", "OrdersAnswer")),
    Form("rebuild", "rebuild(M, J, A, B, E)", "the network as it would be built in that order",
         "Rebuild", {"order": VARIABLES}, _NUMBERS,
         Home("structure", "rebuild", "rebuild", "RebuildAnswer"), traits=("needs arcs",)),
    Form("jointree", "jointree()", "a jointree's cliques, separators and width",
         "Jointree", {}, ("order", "using jointree"),
         Home("jointree", "construction", "jointree", "JointreeAnswer"), traits=("needs no arcs",)),
    Form("diff", "diff(P(B | J), P(B))", "a derivative by entries or letters",
         "Derivative", {"of": FORMULA, "by": UNKNOWNS}, (*_NUMBERS, *_PLANS),
         Home("sensitivity", "derivative", "differentiate", "DerivativeAnswer")),
    Form("sensitivity", "sensitivity(P(B | J))", "every entry and letter, ranked by its effect",
         "Sensitivity", {"of": FORMULA}, (*_NUMBERS, "sharing equally", "order", "over", "step"),
         Home("sensitivity", "ranking", "sensitivity", "RankingAnswer")),
    Form("solve", "solve(P(B | J) = 1/2, P(B))", "the values that meet a constraint",
         "Solve", {**_CONSTRAINT, "unknown": UNKNOWN}, (*_NUMBERS, *_PLANS),
         Home("sensitivity", "solving", "solve_for", "SolveAnswer")),
    Form("tune", "tune(P(B | J) >= 1/2)", "each change of one entry or letter that achieves it",
         "Constraint", _CONSTRAINT, (*_NUMBERS, "sharing equally", "order", "over"),
         Home("sensitivity", "tuning", "tune", "TuneAnswer")),
    Form("range", "range(P(J)) with P(B) in [0, 1]", "the least and the greatest value",
         "Range", {"of": FORMULA}, (*_NUMBERS, "with … in", *_PLANS),
         Home("sensitivity", "bounds", "bounds", "RangeAnswer")),
    Form("regions", "regions(P(J) <= 0.1) with P(B) in [0, 1], P(E) in [0, 1]", "where a constraint is proven",
         "Regions", _CONSTRAINT, (*_NUMBERS, "with … in", *_PLANS),
         Home("sensitivity", "regions", "regions", "RegionsAnswer")),
    Form("spread", "spread(P(B | J)) with P(B) ~ Beta(2, 998)", "an estimate of how uncertain it is",
         "Spread", {"of": FORMULA}, (*_NUMBERS, "with … ~"),
         Home("sensitivity", "spread", "spread", "SpreadAnswer")),
    Form("EU", "EU(Umbrella = take)", "the expected utility of some actions",
         "ExpectedUtility", {"actions": DECISIONS, "given": EVIDENCE}, _NUMBERS,
         Home("decisions", "solving", "decide", "DecisionAnswer")),
    Form("MEU", "MEU(Forecast = bad)", "the greatest expected utility, and its policy",
         "MaximumUtility", {"given": EVIDENCE}, _NUMBERS,
         Home("decisions", "solving", "decide", "DecisionAnswer"),
         hint="For a chosen action, use EU."),
    Form("VPI", "VPI(Forecast) before Umbrella", "the value of seeing some variables",
         "InformationValue", {"variables": VARIABLES, "given": EVIDENCE, "before": BEFORE}, _NUMBERS,
         Home("decisions", "solving", "decide", "DecisionAnswer")),
    Form("VPI(*)", "VPI(*) before Umbrella", "every variable, ranked by that value",
         "InformationValues", {"variable": VARIABLE_OR_ALL, "given": EVIDENCE, "before": BEFORE}, _NUMBERS,
         Home("evidence", "observations", "observations", "ObservationsAnswer"), traits=("has parts",)),
    Form("findings", "findings(P(B | J, ~M))", "the effect of each finding",
         "Findings", {"of": DISTRIBUTION}, (*_NUMBERS, *_PLANS),
         Home("evidence", "findings", "findings", "FindingsAnswer")),
    Form("H", "H(B | J)", "entropy, in bits",
         "Entropy", {"over": VARIABLES, **_GIVEN, "each": EACH_STATE}, _NUMBERS,
         Home("evidence", "information", "information", "InformationAnswer"), hint="After a letter H, write its *.",
         traits=("averages over bare names", "has parts")),
    Form("I", "I(B; * | J = T)", "mutual information; with *, what to observe next",
         "MutualInformation", {"over": VARIABLES, "others": AGAINST, **_GIVEN, "each": EACH_STATE}, _NUMBERS,
         Home("evidence", "information", "information", "InformationAnswer"), hint="After a letter I, write its *.",
         traits=("averages over bare names", "has parts")),
    Form("sample", "sample(J) using weighting", "one sample, with its weight",
         "OneSample", {"given": EVIDENCE}, (*_NUMBERS, "using a sampler"),
         Home("sampling", "by_hand", "one_sample", "SampleAnswer")),
)
# fmt: on

# What is asked by a command or a function, and not in the language.
CHECK = Home("structure", "summary", "summarise", "CheckAnswer")
EQUIVALENT = Home("structure", "equivalence", "equivalence", "EquivalenceAnswer")
LEARN = Home("learning", "tables", "learn_tables", "LearningAnswer")
SCORE = Home("learning", "scores", "score", "ScoreAnswer")
MARKING = Home("marking", "marker", "mark", "MarkingAnswer")
CHECK_FACTS = Home("facts", "consistency", "Consistent", "CheckAnswer")

ON_FACTS = {
    **dict.fromkeys(["P", "P(*)", "a formula"], Home("facts", "bounding", "bound", "ProbabilityAnswer")),
    **dict.fromkeys(
        ["independent", "_|_", "_|_ in a context"], Home("facts", "settling", "independence", "IndependenceAnswer")
    ),
    "<": Home("arithmetic", "inequality", "compare", "InequalityAnswer"),
    "==": Home("facts", "settling", "check", "VerdictAnswer"),
}
"""The homes of the questions that loose facts can answer, by name. Every other is refused, and so is every clause."""

# Where time slices lead a probability or a MAP. The first chooses among the others.
IN_TIME = Home("time", "routing", "home_in_time", "")
MESSAGES = Home("time", "messages", "messages", "ProbabilityAnswer")
VITERBI = Home("time", "viterbi", "viterbi", "MostProbableAnswer")
LONG_RUN = Home("time", "long_run", "long_run", "ProbabilityAnswer")

# What turns uncertain evidence into observations, and where Jeffrey's rule leads the working of a probability.
UNCERTAIN = Home("evidence", "lowering", "lowered", "")
MIXTURE = Home("evidence", "revision", "mixture", "")

FUNCTIONS = {name: form for form in FORMS if form.is_function for name in (form.name, *form.aliases)}
_BY_RECORD = {form.record: form for form in FORMS}


def form_of(question: Question) -> Form:
    return _form_of_class(type(question))


@cache
def _form_of_class(record: type) -> Form:
    return next(_BY_RECORD[each.__name__] for each in record.__mro__ if each.__name__ in _BY_RECORD)


def arguments(question: Question, kind: Kind[T]) -> list[T]:
    """A question's arguments of one kind."""
    return [getattr(question, name) for name, its in form_of(question).arguments.items() if its is kind]


def record_of(form: Form, values: Mapping[str, object]) -> Question:
    """The question of this form with these arguments."""
    record: type[Question] = getattr(form.home.load("package"), form.record)
    return record(**values)
