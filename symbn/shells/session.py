"""What the prompt knows between lines: the network as text, its earlier versions, and the last answer."""

import argparse
import os
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache
from textwrap import fill
from typing import NamedTuple

from msgspec import Struct, field

from symbn.api.network import Network
from symbn.api.opening import checked
from symbn.errors import IncompleteError, Place, SymbnError, counted, listing, suggestion
from symbn.formats.files import read_bytes, write_bytes
from symbn.formats.kinds import format_by_ending
from symbn.formats.loading import example_names, load_model, parse_model
from symbn.language.tokens import meaning
from symbn.model.spelling import composed, name_text
from symbn.questions.answer import Answer
from symbn.shells import editing, options, restating, sources, terminal
from symbn.shells.lines import COMMANDS, Passage
from symbn.shells.suggestions import suggested_questions
from symbn.working.style import NOTATIONS

_DEFINING = """\
Define a network as in a .bn file. A statement replaces an earlier one about the same thing.

  P(Rain) = 0.2
  Sky: clear, grey, black
  P(Wet | Rain):
    T: 0.9
    F: 0.1"""


class Version(NamedTuple):
    """A network's text, with the network or with the reason why it is none yet. `path` is the file that it is of."""

    text: str = ""
    network: Network | None = None
    error: SymbnError | None = None
    path: str | None = None


class Session(Struct):
    """`arguments` holds the output options, which commands may change."""

    arguments: argparse.Namespace
    is_interactive: bool = False
    versions: list[Version] = field(default_factory=lambda: [Version()])
    answer: Answer | None = None
    on_disk: dict[str, bytes] = field(default_factory=dict)
    """What each file held when it was last read or written here."""
    kept: set[str] = field(default_factory=set)
    """The texts that were loaded or saved."""
    failures: int = 0
    is_over: bool = False

    @property
    def now(self) -> Version:
        return self.versions[-1]

    @property
    def is_unsaved(self) -> bool:
        return self.now.text not in self.kept and not editing.is_empty(self.now.text)

    def feed(self, passages: Iterable[Passage]) -> list[Passage]:
        """Carry out each passage, and return the definitions that were refused. A run of them may be in any order."""
        run: list[Passage] = []
        refused: list[Passage] = []
        for passage in passages:
            if passage.kind == "definition":
                run.append(passage)
                continue
            refused += self._define(run)
            run = []
            try:
                if passage.kind == "question":
                    self._ask(passage.text)
                else:
                    self._obey(passage)
            except SymbnError as error:
                self._fail(error, passage)
            if self.is_over:
                break
        return refused + self._define(run)

    def load(self, path: str) -> None:
        source = sources.from_path(path, normalize=self.arguments.normalize)
        try:
            version = Version(source.text, self._parse(source.text, path))
        except IncompleteError as error:
            version = Version(source.text, None, error)  # A draft, to be finished here.
        is_own = source.verbatim and os.path.isfile(os.path.expanduser(path))
        if is_own:
            self.on_disk[_identity(path)] = read_bytes(path)
        if self.is_unsaved:
            self._chat("The network from before is not saved. `undo` brings it back.")
        self.versions.append(version._replace(path=path if is_own else None))
        self.kept.add(source.text)
        if (network := version.network) is None:
            terminal.complain(f"note: {source.name} is not a whole network yet: {version.error}")
            return
        options.tell([*source.notes, *network.notes])
        self._chat(f"{source.name}: {counted(len(network.variables), 'variable')} ({listing(network.variables)}).")

    def is_whole(self, table: str) -> bool:
        """Whether a table that is being typed has all its rows."""
        try:
            return self._with(table)[0].network is not None
        except SymbnError:
            return False

    def _with(self, typed: str) -> tuple[Version, list[str]]:
        """The network with some more statements, and the lines that they replace."""
        old, read = self.now.text, cache(self._version)
        both = editing.appended(old, typed)
        if not self._is_change(typed) and not read(both).error:
            return read(both), []
        add = restating.add if restating.is_facts(old) or restating.is_facts(typed) else editing.add
        text, replaced = add(old, typed)
        if not replaced:
            return read(both), []
        # A row with fewer parents cannot replace a table, but may agree with it.
        if read(text).error and not editing.declares(typed) and not read(both).error:
            return read(both), []
        return read(text), replaced

    def _is_change(self, typed: str) -> bool:
        """Whether it says again what the network says, so that reading the two together would be wasted."""
        if self.now.network is None or not editing.restates(self.now.network.model, typed):
            return False
        return not restating.is_facts(editing.appended(self.now.text, typed))

    def _define(self, run: Sequence[Passage]) -> list[Passage]:
        """Keep all but the passages that have a mistake. A run is halved until one of them is to blame."""
        refused: list[Passage] = []
        while (typed := _joined(run)).strip():
            try:
                version, replaced = self._with(typed)
                if version.error and self._is_mistake(version.error, typed):
                    raise version.error
            except SymbnError as error:
                if (wrong := self._blamed(run, error)) is None:
                    return refused + self._define(run[: len(run) // 2]) + self._define(run[len(run) // 2 :])
                self._fail(error, wrong)
                refused.append(wrong)
                run = [passage for passage in run if passage is not wrong]
            else:
                options.tell(f"this replaces {line}" for line in replaced)
                self._adopt(version)
                break
        return refused

    def _blamed(self, run: Sequence[Passage], error: SymbnError) -> Passage | None:
        """The passage that an error is in, unless all is well up to there, as when a later arc closes a cycle."""
        if len(run) == 1:
            return run[0]
        if error.place is None or (at := _position(run, error.place)) is None:
            return None
        return None if self._version(editing.appended(self.now.text, _joined(run[: at + 1]))).network else run[at]

    def _is_mistake(self, error: SymbnError, typed: str) -> bool:
        """New states may leave older tables behind for a while. Otherwise a valid network must stay valid."""
        if isinstance(error, IncompleteError):
            return False
        line = error.place.source.text.split("\n")[error.place.line - 1].strip() if error.place else ""
        is_in_typed = line.startswith(tuple(filter(None, map(str.strip, composed(typed).split("\n")))))
        return is_in_typed or (self.now.error is None and not editing.declares(typed))

    def _parse(self, text: str, name: str = "") -> Network:
        return checked(parse_model(text, name=name, normalize=self.arguments.normalize))

    def _version(self, text: str) -> Version:
        try:
            return Version(text, None if editing.is_empty(text) else self._parse(text), None, self.now.path)
        except SymbnError as error:
            return Version(text, None, error, self.now.path)

    def _adopt(self, version: Version) -> None:
        said = self.now.network.notes if self.now.network else ()
        self.versions.append(version)
        if version.network:
            options.tell(note for note in version.network.notes if note not in said)
        elif version.error:
            self._chat(f"Not complete yet: {version.error.cause}. {terminal.with_flags(version.error.hint)}".strip())

    def _network(self) -> Network:
        if self.now.network is None:
            hint = "Define one, as in P(Rain) = 0.2, or load one, as in `load burglary`."
            raise self.now.error or SymbnError("there is no network yet", hint=hint)
        return self.now.network

    def _ask(self, question: str, *, working: bool = False) -> None:
        model = self.now.network and self.now.network.model
        if question.isalpha() and not (model and question in (*model.letters, *model.names)):
            hint = suggestion(question, COMMANDS) or "Type help for examples of both."
            raise SymbnError(f"{question} is neither a question nor a command", hint=hint)
        with terminal.progress_bar() as progress:
            answer = self._network().ask(question, working=working, progress=progress)
        self._show(answer)
        self.answer = answer

    def _show(self, answer: Answer, *, working: bool = False) -> None:
        options.deliver_answer(answer, self.arguments, None, working=working)
        if self.arguments.format != "json":
            terminal.say("")

    def _last_answer(self) -> Answer:
        if self.answer is None:
            raise SymbnError("there is no answer yet", hint="Ask a question first.")
        return self.answer

    def _obey(self, passage: Passage) -> None:
        command, argument = passage.command, passage.text
        wanted, purpose = COMMANDS[command]
        if (wanted.isupper() and wanted[0] != "[" and not argument) or (argument and not wanted and command != "help"):
            raise SymbnError(f"write {command} {wanted or 'by itself'}", hint=f"{command}: {purpose}.")
        match command:
            case "derive" if argument:
                self._ask(argument, working=True)
            case "derive":
                self._show(self._last_answer(), working=True)
            case "export":
                report = options.report_of(self._last_answer(), self.arguments, working=True)
                report.save(self._free(meaning(argument), passage))
                self._chat(f"Wrote {meaning(argument)}.")
            case "show":
                terminal.say(self.now.text.strip("\n") or "# The network is empty.")
            case "check":
                self._show(self._network().check())
            case "load" | "mark" if argument == "-":
                raise SymbnError("standard input is where the prompt reads its lines", hint="Name a file.")
            case "mark":
                self.answer = self._network().mark(options.read_script(meaning(argument)))
                self._show(self.answer)
            case "remove":
                self._remove(argument)
            case "undo" if len(self.versions) == 1:
                raise SymbnError("there is nothing to undo")
            case "undo":
                self.versions.pop()
                self._chat("The last change is taken back.")
            case "load":
                self.load(meaning(argument))
            case "new":
                self.versions.append(Version())
                self._chat("The network is empty. `undo` brings the last one back.")
            case "save":
                self._save(meaning(argument) or self.now.path, passage)
            case "notation" if argument not in NOTATIONS:
                raise SymbnError(f"there is no notation {argument}", hint=f"The notations are {listing(NOTATIONS)}.")
            case "notation":
                self.arguments.notation = argument
            case "digits" if not re.fullmatch("[1-9][0-9]{0,4}", argument):
                raise SymbnError(f"{argument} is not a number of digits, from 1 to 99999")
            case "digits":
                self.arguments.digits = int(argument)
            case "help":
                terminal.say(self._help())
            case "quit":
                self.is_over = True

    def _remove(self, argument: str) -> None:
        if restating.is_facts(self.now.text):
            self._adopt(self._version(restating.remove(self.now.text, argument)))
            return
        table = re.fullmatch(r"P\((.+?)\s*(?:\|.*)?\)", argument)
        name = meaning(table[1].strip() if table else argument)
        version = self._version(editing.remove(self.now.text, name, only_table=bool(table)))
        if version.error and not self.now.error:
            hint = f"Change or remove this first. `remove P({name_text(name)})` takes only the table."
            raise SymbnError(f"{name} is still needed", version.error.place, hint)
        self._adopt(version)

    def _save(self, path: str | None, passage: Passage) -> None:
        """A .bn file gets the text as it was typed. Text that does not load may be kept, but only as a draft."""
        if path is None:
            raise SymbnError("this network has no file yet", hint="Name one, as in `save mine.bn`.")
        if editing.is_empty(text := self.now.text):
            raise SymbnError("the network is empty, so there is nothing to save")
        if format_by_ending(path) != "bn":
            options.tell(self._network().save(self._free(path, passage)))
            self._chat(f"Wrote {path}. Only a .bn file keeps the comments.")
            return
        data, identity = text.encode(errors="replace"), _identity(path)
        is_own = self.now.path is not None and _identity(self.now.path) == identity and os.path.isfile(identity)
        if is_own and not passage.insists and read_bytes(path) != self.on_disk[identity]:
            raise SymbnError(f"{path} has changed since it was read", hint="Choose another name, or insist with save!")
        if os.path.isfile(identity) and (error := self._harm(text, identity)):
            hint = f"{path} is as it was. Mend the network or `undo`, or save this draft under a new name."
            raise SymbnError(f"{path} would no longer load: {error.cause}", error.place, hint)
        write_bytes(path if is_own else self._free(path, passage), data)
        self.on_disk[identity] = data
        self.kept.add(text)
        self.versions[-1] = self.now._replace(path=path)
        self._chat(f"Wrote {path}.")

    def _harm(self, text: str, path: str) -> SymbnError | None:
        """Why the text would not load, if the file that it is to replace does."""
        for normalize in (False, True):
            try:
                checked(parse_model(text, normalize=normalize))
                return None
            except SymbnError as error:
                with suppress(SymbnError):
                    checked(load_model(path, normalize=normalize))
                    return error
        return None

    def _free(self, path: str, passage: Passage) -> str:
        if os.path.lexists(os.path.expanduser(path)) and not passage.insists:
            raise SymbnError(f"{path} is already there", hint=f"To replace it, write {passage.command}! {path}")
        return path

    def _help(self) -> str:
        model = (self.now.network or self._parse(sources.example("burglary").text)).model
        about = "this network" if self.now.network else "the network of `load burglary`"
        questions = "\n".join(f"  {question}" for question in suggested_questions(model))
        commands = "\n".join(f"  {f'{name} {wanted}':19}{purpose}" for name, (wanted, purpose) in COMMANDS.items())
        examples = fill(f"The bundled examples are {listing(example_names(), 40)}.", terminal.width())
        asking = f"Ask, for example of {about}:", questions, "Every kind of question:", options.QUESTIONS
        return "\n\n".join([_DEFINING, *asking, "Commands:", commands, examples])

    def _fail(self, error: SymbnError, passage: Passage) -> None:
        self.failures += 1
        line = "" if self.is_interactive else f"line {passage.line}: "
        terminal.complain(f"error: {line}{terminal.message(error)}")
        if passage.kind != "definition" and self.arguments.format == "json":
            terminal.say(options.json_line({"error": terminal.message(error)}))

    def _chat(self, text: str) -> None:
        """Said only to a person at a terminal, so that piped output is nothing but answers."""
        if self.is_interactive:
            terminal.say(fill(text, terminal.width(), break_long_words=False, break_on_hyphens=False))


def _joined(run: Sequence[Passage]) -> str:
    return "\n".join(passage.text for passage in run)


def _position(run: Sequence[Passage], place: Place) -> int | None:
    """Which passage a place is in. The run ends the text, unless a replacement has moved its lines."""
    lines = [(line, at) for at, passage in enumerate(run) for line in composed(passage.text).split("\n")]
    rest = place.source.text.split("\n")[place.line - 1 : -1]
    tail = lines[-len(rest) :]
    return tail[0][1] if [line for line, _ in tail] == rest else None


def _identity(path: str) -> str:
    return os.path.realpath(os.path.expanduser(path))
