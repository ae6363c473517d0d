"""Tells from its syntax whether an assertion can never fail, or can never hold."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tree_sitter import Node

    from gitbeat.core.languages.source import Source

_TRUE = re.compile(r"""(?i)true|[1-9]\d*|not False|!false|"[^"]+"|'[^']+'""")
_ASSERTS_TRUTH = re.compile(r"(?i)(?:^|\.)(?:assert_?|assert_?true|ok|true|truthy)$")
_ASSERTS_SAMENESS = re.compile(r"(?i)^(?!.*not).*(?:equals?|same|assertIs|\.is)$")
_MATCHES_SAMENESS = re.compile(
    r"\.(?:toBe|toEqual|toStrictEqual|to\.(?:deep\.)?(?:equal|eql?))\((.*)\)", re.S
)
_MATCHES_TRUTH = re.compile(r"\.(?:toBeTruthy\(\)|toBeDefined\(\)|to\.be\.(?:true|ok))")
_MACRO = re.compile(r"assert!\(true[,)]")
_GUARD = re.compile(
    r"(?i)(?:raise|throw|panic|unreachable)\b|[\w.]*fail\w*\("
    r"|(?:[\w.]*assert\w*|assert\.ok|expect)[ (](?:false|0|true\))"
)


def is_vacuous(source: Source, assertion: Node) -> bool:
    """Return whether it is true whatever the code does, or compares an expression with itself."""
    if assertion.type == "assert_statement":
        return _is_true(source, assertion.named_children[0])
    listed = assertion.child_by_field_name("arguments")
    arguments = [each for each in listed.named_children if not each.is_extra] if listed else []
    # Go's assertions take the test itself first.
    arguments = arguments[1:] if arguments[1:] and source.text(arguments[0]) == "t" else arguments
    if not (listed and arguments):
        return bool(_MACRO.match(source.text(assertion)))
    callee = source.code[assertion.start_byte : listed.start_byte].decode(errors="replace")
    if callee == "expect":
        return _always_matches(source, assertion, arguments[0])
    is_repeated = len(arguments) > 1 and _are_alike(source.text(arguments[0]), source.text(arguments[1]))
    if _ASSERTS_TRUTH.search(callee):
        return is_repeated or _is_true(source, arguments[0])
    return is_repeated and bool(_ASSERTS_SAMENESS.search(callee))


def is_guard(source: Source, assertion: Node) -> bool:
    """Return whether it fails whenever it is reached, so that a passing test never reaches it."""
    return bool(_GUARD.match(source.text(assertion)))


def _always_matches(source: Source, expect: Node, subject: Node) -> bool:
    chain = expect
    while chain.parent and chain.parent.type in ("member_expression", "call_expression"):
        chain = chain.parent
    matcher = source.code[expect.end_byte : chain.end_byte].decode(errors="replace").strip()
    if same := _MATCHES_SAMENESS.fullmatch(matcher):
        return _are_alike(source.text(subject), same[1]) or (same[1] == "true" and _is_true(source, subject))
    return bool(_MATCHES_TRUTH.fullmatch(matcher)) and _is_true(source, subject)


def _is_true(source: Source, condition: Node) -> bool:
    parts = [each for each in condition.named_children if not each.is_extra]
    if condition.type == "parenthesized_expression" and parts:
        return _is_true(source, parts[0])
    if condition.type == "tuple":
        return bool(parts)
    if len(parts) == 2 and condition.type.endswith(("_operator", "binary_expression")):
        operator = source.code[parts[0].end_byte : parts[1].start_byte].strip()
        if operator in (b"or", b"||"):
            return any(_is_true(source, part) for part in parts)
        return operator in (b"==", b"===", b">=", b"<=") and _are_alike(*map(source.text, parts))
    return bool(_TRUE.fullmatch(source.text(condition)))


def _are_alike(one: str, other: str) -> bool:
    return one.strip() == other.strip()
