"""The questions about an uploaded table, and the form in which its roles are changed."""

import secrets
from typing import Any

import pandas as pd
import streamlit as st

from biopsybench.errors import InputError
from biopsybench.prose import counted
from biopsybench.tables.choices import Choices, OpenQuestion, Question
from biopsybench.tables.dataset import Dataset
from biopsybench.tables.interpret import build_dataset
from biopsybench.tables.remembering import memory_key, worth_remembering
from biopsybench.tables.summary import KINDS, headline, roles_in_words
from biopsybench.tables.table import Table
from pages.widgets import session
from pages.widgets.findings import show_findings
from pages.widgets.text import plain

_SELECTIONS = {
    "biopsied": "Only lesions that were biopsied",
    "all_assessed": "All assessed lesions, with follow-up",
    "unknown": "Unknown or mixed",
}
_ROLES = ["input", "ignored", "patient", "lesion", "assessment", "date", "site"]
_DATASETS_KEPT = 6


class Review:
    """Lives in the session for as long as its table does."""

    def __init__(self, table: Table, key: str, start: Choices | None) -> None:
        self.table = table
        self._key = f"{key} {secrets.token_hex(4)}"
        remembered = None if start else session.workspace().draft(memory_key(table))
        self._is_remembered = bool(remembered)
        self._start = start or Choices.model_validate(remembered or {})
        self._answers = Choices()
        self._built: dict[str, Dataset] = {}

    def remember(self, parent: str) -> None:
        session.workspace().set_draft(memory_key(self.table), worth_remembering(self._answers), parent)

    def show(self, fixed: Choices, trains: bool) -> Dataset | None:
        self._fixed, self._trains, self._answers = fixed, trains, Choices()
        summary = st.container()
        if self._is_remembered:
            st.caption("Your answers for an earlier file with these columns are filled in.")
        self._questions, findings = st.container(), st.container()
        with st.expander("Check or change the columns' roles", expanded=bool(self._start.roles)):
            self._choose_outcome()
            dataset = self._settle()
            if dataset is not None:
                self._choose_meanings(dataset)
                self._choose_roles(dataset)
                self._choose_selection(dataset)
                dataset = self._settle()
        if dataset is not None:
            summary.subheader(plain(headline(dataset)), anchor=False)
            summary.markdown(plain(roles_in_words(dataset, trains)))
            with findings:
                show_findings(dataset.schema.findings)
        return dataset

    def _settle(self) -> Dataset | None:
        """Build the dataset, putting each question that comes up. An answered one stays, so that it can be changed."""
        while True:
            try:
                fixed = self._fixed.model_dump(exclude_defaults=True)
                return self._build(self._answers.but(**fixed | {"roles": self._answers.roles | self._fixed.roles}))
            except OpenQuestion as open_question:
                with self._questions.container(border=True):
                    answer = self._ask(open_question.question)
                if answer is None:
                    return None
                self._answers = self._answers.but(**{open_question.question.field: answer})
            except InputError as error:
                self._questions.error(plain(error), icon=":material/error:")
                return None

    def _build(self, choices: Choices) -> Dataset:
        key = choices.model_dump_json()
        if key not in self._built:
            with self._questions, st.spinner("Checking the cases…"):
                secret = session.site().store.pseudonym_key
                self._built[key] = build_dataset(self.table, choices, key=secret, trains=self._trains)
            self._built = dict(list(self._built.items())[-_DATASETS_KEPT:])
        return self._built[key]

    def _ask(self, question: Question) -> Any:
        st.markdown(f"**{plain(question.text)}**")
        key, earlier = f"{self._key} {question.text}", getattr(self._start, question.field)
        if not question.counts:
            return _one_of("Your answer", question.options, earlier, key)
        answers = {
            value: _one_of(
                f"“{plain(value)}” in {counted(count, 'row')}", question.options, earlier.get(value), f"{key} {value}"
            )
            for value, count in question.counts.items()
        }
        return None if None in answers.values() else self._answers.meanings | answers

    def _choose_outcome(self) -> None:
        labels = {"outcome": "Outcome", "time": "Follow-up time, for prognosis only"}
        if self._fixed.outcome or self._fixed.event:
            return
        for place, (field, label) in zip(st.columns(2), labels.items(), strict=True):
            earlier = getattr(self._start, field) or (self._start.event if field == "outcome" else None)
            chosen = place.selectbox(
                label,
                self.table.names,
                self.table.names.index(earlier) if earlier in self.table.names else None,
                placeholder="As recognised",
                key=f"{self._key} {field}",
            )
            self._answers = self._answers.but(**{field: chosen})

    def _choose_meanings(self, dataset: Dataset) -> None:
        (outcome,), words = dataset.with_role("outcome"), dataset.schema.words
        options = {"positive": words.positive, "negative": words.negative, "leave out": "leave out"}
        changes = {}
        with st.container(horizontal=True):
            for value, label in outcome.codes.items():
                if value in self._answers.meanings:
                    continue
                proposed = next((meaning for meaning in options if options[meaning] == label), "leave out")
                chosen = st.selectbox(
                    f"“{plain(value)}” counts as",
                    options,
                    list(options).index(self._start.meanings.get(value, proposed)),
                    format_func=options.__getitem__,
                    key=f"{self._key} {outcome.name} means {value}",
                    width=220,
                )
                if chosen != proposed:
                    changes[value] = chosen
        self._answers = self._answers.but(meanings=self._answers.meanings | changes)

    def _choose_roles(self, dataset: Dataset) -> None:
        columns = {column.name: column for column in dataset.schema.columns}
        taken = [name for name, column in columns.items() if column.role in ("outcome", "time")]
        names = [name for name in self.table.names if name not in taken]
        roles = {name: columns[name].role if name in columns else "ignored" for name in names}
        kinds = {name: columns[name].kind for name in names if roles[name] == "input"}
        top = self.table.cells.head(30)
        kinds |= self._start.kinds
        form = pd.DataFrame(
            {
                "Column": names,
                "Role": [self._start.roles.get(name, roles[name]) for name in names],
                "Type": [KINDS[kinds[name]] if name in kinds else None for name in names],
                "First values": [
                    ", ".join([cell[:30] for cell in dict.fromkeys(top[name]) if cell][:5]) for name in names
                ],
            }
        )
        only_inputs = " Only inputs are given to the models." if self._trains else ""
        st.caption(f"To change a role or a type, double-click it or press Enter on it.{only_inputs}")
        edited = st.data_editor(
            form,
            column_config={
                "Role": st.column_config.SelectboxColumn(options=_ROLES, required=True),
                "Type": st.column_config.SelectboxColumn(options=list(KINDS.values())),
            },
            disabled=["Column", "First values"],
            hide_index=True,
            placeholder="",
            key=f"{self._key} roles beside {taken}",
        )
        new_roles = dict(zip(names, edited["Role"], strict=True))
        by_label = {label: kind for kind, label in KINDS.items()}
        new_kinds = {
            name: by_label[label] for name, label in zip(names, edited["Type"], strict=True) if label in by_label
        }
        # Once she changes one role, the others must stay as she sees them, and not be proposed afresh.
        self._answers = self._answers.but(
            roles=new_roles if new_roles != roles else {},
            kinds={name: kind for name, kind in new_kinds.items() if kind != kinds.get(name)},
        )

    def _choose_selection(self, dataset: Dataset) -> None:
        if dataset.schema.words.procedure != "biopsy" or dataset.schema.words.endpoint:
            return
        chosen = st.selectbox(
            "How were the cases chosen?",
            _SELECTIONS,
            list(_SELECTIONS).index(self._start.selection or dataset.schema.selection),
            format_func=_SELECTIONS.__getitem__,
            help="In a biopsy series the reader chose the cases, which limits what a comparison with her can show.",
            key=f"{self._key} selection",
        )
        if chosen != dataset.schema.selection:
            self._answers = self._answers.but(selection=chosen)


def _one_of(label: str, options: dict[str, str], earlier: str | None, key: str) -> str | None:
    index = list(options).index(earlier) if earlier in options else None
    if len(options) > 4:
        return st.selectbox(label, options, index, format_func=options.__getitem__, key=key, placeholder="Choose")
    return st.radio(label, options, index, format_func=lambda each: plain(options[each]), key=key, horizontal=True)
