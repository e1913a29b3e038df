"""Generates, as source code, the methods that attrs and `NamedTuple` would create at run time.

mypyc gives a class a C struct and direct method calls only if it has no decorator and is not a tuple.
"""

import ast
from typing import Any, NamedTuple, get_origin

import attrs

from scripts.compiled_build.source_module import SourceModule, find_definition_node, parse_statements

RUNTIME_MODULE = "remnant_runtime"
_CLASS_OPTIONS = {"cache_hash", "eq", "kw_only", "slots"}
_FIELD_OPTIONS = {"default", "eq", "factory", "init", "kw_only", "repr"}


class _Field(NamedTuple):
    """`annotation`, `default` and `factory` are source code. The last two are empty if absent."""

    name: str
    annotation: str
    default: str = ""
    factory: str = ""
    init: bool = True
    kw_only: bool = False
    eq: bool = True


def list_field_declarations(node: ast.ClassDef) -> dict[str, ast.AnnAssign]:
    return {
        ast.unparse(statement.target): statement
        for statement in node.body
        if isinstance(statement, ast.AnnAssign) and "ClassVar" not in ast.unparse(statement.annotation)
    }


def _read_field_default_options(module: SourceModule, value: ast.expr | None) -> dict[str, ast.expr]:
    """Return the right-hand side `value` of a field declaration as keyword arguments of `attrs.field`."""
    match value:
        case None:
            return {}
        case ast.Call(ast.Name("Factory"), [factory], []):
            return {"factory": factory}
        case ast.Call(ast.Name("field"), [], keywords) if {item.arg for item in keywords} <= _FIELD_OPTIONS:
            options = {str(item.arg): item.value for item in keywords}
            return options | _read_field_default_options(module, options.pop("default", None))
        case ast.Call(ast.Name("Factory" | "field")):
            module.raise_unsupported_construct(value, f"the field options of {ast.unparse(value)}")
    return {"default": value}


def _read_attrs_field(module: SourceModule, cls: type, attribute: attrs.Attribute[Any]) -> _Field:
    owner, declaration = next(
        (base, declaration)
        for base in filter(attrs.has, cls.__mro__)
        if (declaration := list_field_declarations(find_definition_node(base)).get(attribute.name))
    )
    options = _read_field_default_options(module, declaration.value) | {"annotation": declaration.annotation}
    annotation, default, factory = (
        ast.unparse(module.copy_node_with_imports(options[key], owner.__module__)) if key in options else ""
        for key in ("annotation", "default", "factory")
    )
    if attribute.eq_key:
        module.raise_unsupported_construct(declaration, f"an equality key for the field {attribute.name}")
    if factory and annotation.endswith("| None"):  # the generated `__init__` reads None as "omitted"
        module.raise_unsupported_construct(declaration, f"a factory for the optional field {attribute.name}")
    return _Field(
        attribute.name, annotation, default, factory, attribute.init, attribute.kw_only, bool(attribute.eq)
    )


def _generate_init_method(fields: list[_Field], final_statements: list[str]) -> str:
    positional, keyword_only, statements = ["self"], list[str](), []
    for field in fields:
        parameter = field.name.lstrip("_")
        value = f"({field.factory})()" if field.factory else field.default
        if field.init:
            suffix = " | None = None" if field.factory else f" = {value}" if value else ""
            (keyword_only if field.kw_only else positional).append(f"{parameter}: {field.annotation}{suffix}")
            value = f"{value} if {parameter} is None else {parameter}" if field.factory else parameter
        if value:
            statements.append(f"self.{field.name} = {value}")
    parameters = ", ".join([*positional, "*", *keyword_only] if keyword_only else positional)
    return f"def __init__({parameters}) -> None: {'; '.join(statements + final_statements) or 'pass'}"


def _generate_eq_method(class_name: str, fields: list[_Field]) -> str:
    comparisons = "".join(f" and self.{field.name} == other.{field.name}" for field in fields if field.eq)
    return (
        "def __eq__(self, other: object) -> bool: return self is other or "
        f"(isinstance(other, {class_name}) and type(other) is type(self){comparisons})"
    )


def _generate_hash_method(class_name: str, fields: list[_Field], *, is_cached: bool) -> str:
    value = f"hash(({class_name!r}, {''.join(f'self.{field.name}, ' for field in fields if field.eq)}))"
    if not is_cached:
        return f"def __hash__(self) -> int: return {value}"
    return (
        "_cached_hash: int = 0\n"
        "def __hash__(self) -> int:\n"
        f"    if not self._cached_hash: self._cached_hash = {value} >> 2\n"  # fits an unboxed integer
        "    return self._cached_hash"
    )


def _generate_clone_state_method(cls: type, fields: list[_Field], return_type: str) -> str:
    """Return the equivalent of `FightState.clone_state`, which copies a `__dict__` that `cls` will lack."""
    lines = [f"def clone_state(self) -> {return_type}:", "clone = type(self).__new__(type(self))"]
    for field, attribute in zip(fields, attrs.fields(attrs.resolve_types(cls)), strict=True):
        field_type = attribute.type.__origin__ if hasattr(attribute.type, "__metadata__") else attribute.type
        line = f"clone.{field.name} = self.{field.name}{'.copy()' if get_origin(field_type) is dict else ''}"
        is_always_set = field.init or field.default or field.factory
        lines += [line] if is_always_set else [f"try: {line}", "except AttributeError: pass"]
    return "\n    ".join([*lines, "return clone"])


def _remove_validator_decorators(node: ast.ClassDef) -> list[str]:
    """Remove each `@FIELD.validator` in `node`, and return the statements that call the validators."""
    calls = []
    for method in node.body:
        match method:
            case ast.FunctionDef(decorator_list=[ast.Attribute(ast.Name(field_name), "validator")]):
                method.decorator_list = []
                calls.append(f"self.{method.name}(None, self.{field_name})")
    return calls


def lower_attrs_class(module: SourceModule, node: ast.ClassDef, cls: type) -> list[ast.stmt]:
    """Rewrite `node`, the definition of `cls`, as a plain class. Return the statements to follow it."""
    match node.decorator_list:
        case [ast.Name("define" | "frozen" as decorator)]:
            options = {}
        case [ast.Call(ast.Name("define" | "frozen" as decorator), [], keywords)] if {
            item.arg for item in keywords
        } <= _CLASS_OPTIONS:
            options = {item.arg: ast.literal_eval(item.value) for item in keywords}
        case _:
            module.raise_unsupported_construct(node, f"the decorators of class {node.name}")
    fields = [_read_attrs_field(module, cls, attribute) for attribute in attrs.fields(cls)]
    final_statements = _remove_validator_decorators(node)
    validator_count = sum(attribute.validator is not None for attribute in attrs.fields(cls))
    if validator_count != len(final_statements) or (validator_count and decorator != "frozen"):
        module.raise_unsupported_construct(
            node, f"the inherited or on-assignment validators of class {node.name}"
        )
    if hasattr(cls, "__attrs_post_init__"):
        final_statements.append("self.__attrs_post_init__()")
    class_variable, any_type = (
        module.import_name_into_module("typing", name) for name in ("ClassVar", "Any")
    )
    members = [
        f"__attrs_attrs__: {class_variable}[{any_type}]",
        _generate_init_method(fields, final_statements),
    ]
    if options.get("eq", True):
        members.append(_generate_eq_method(node.name, fields))
        if decorator == "frozen":
            members.append(
                _generate_hash_method(node.name, fields, is_cached=options.get("cache_hash", False))
            )
    if hasattr(cls, "clone_state"):
        node.body = [member for member in node.body if getattr(member, "name", None) != "clone_state"]
        members.append(
            _generate_clone_state_method(cls, fields, module.import_name_into_module("typing", "Self"))
        )
    declarations = "; ".join(map(ast.unparse, list_field_declarations(node).values())) or "pass"
    _replace_generated_members(module, node, members)
    attach = module.import_name_into_module(RUNTIME_MODULE, "attach_attrs_metadata")
    source = f"class Declaration(*bases): {declarations}"
    return parse_statements(
        f"{attach}({node.name}, globals(), {source!r}, kw_only={options.get('kw_only', False)})"
    )


def lower_named_tuple(module: SourceModule, node: ast.ClassDef) -> None:
    """Rewrite `node` as a plain class that can be hashed, ordered and unpacked, but not indexed.

    mypyc would otherwise ignore the class's `__bool__`, and look up each field by name.
    """
    fields = [
        _Field(name, ast.unparse(item.annotation), ast.unparse(item.value) if item.value else "")
        for name, item in list_field_declarations(node).items()
    ]
    any_type, iterator = (
        module.import_name_into_module("typing", "Any"),
        module.import_name_into_module("collections.abc", "Iterator"),
    )
    values = "".join(f"self.{field.name}, " for field in fields)
    items = ", ".join(f"{field.name!r}: self.{field.name}" for field in fields)
    labels = ", ".join(f"{field.name}={{self.{field.name}!r}}" for field in fields)
    members = [
        _generate_init_method(fields, []),
        _generate_eq_method(node.name, fields),
        _generate_hash_method(node.name, fields, is_cached=False),
        f"def __iter__(self) -> {iterator}[{any_type}]: return iter([{values}])",
        f"def __lt__(self, other: {node.name}) -> bool: return list(self) < list(other)",
        f"def __repr__(self) -> str: return f'{node.name}({labels})'",
        f"def _replace(self, **changes: {any_type}) -> {node.name}: "
        f"values: dict[str, {any_type}] = {{{items}, **changes}}; return {node.name}(**values)",
    ]
    node.bases = []
    _replace_generated_members(module, node, members)


def _replace_generated_members(module: SourceModule, node: ast.ClassDef, members: list[str]) -> None:
    """Remove the decorators and field defaults of `node`, and append the source code `members`."""
    for declaration in list_field_declarations(node).values():
        declaration.value = None
    statements = parse_statements("\n".join(members))
    defined_names = {member.name for member in node.body if isinstance(member, ast.FunctionDef)}
    if duplicates := defined_names & {getattr(statement, "name", None) for statement in statements}:
        module.raise_unsupported_construct(node, f"a custom {min(duplicates)} in class {node.name}")
    node.decorator_list = []
    node.body += statements
