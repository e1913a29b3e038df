"""The syntax tree and imported namespace of a module that is being lowered."""

import ast
from copy import deepcopy
from functools import cache
from importlib import import_module
from inspect import getsource
from typing import Any, Never


class BuildError(Exception):
    """The source cannot be compiled with the same behaviour, or a build tool failed."""


@cache
def parse_module(module_name: str) -> ast.Module:
    return ast.parse(getsource(import_module(module_name)))


def find_definition_node(definition: Any) -> Any:
    """Return the original syntax node of the module-level class or function `definition`."""
    statements = parse_module(definition.__module__).body
    return next(node for node in statements if getattr(node, "name", None) == definition.__name__)


def parse_statements(source: str) -> list[ast.stmt]:
    return ast.parse(source).body


class SourceModule:
    """`added_imports` collects the import statements that generated code needs."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.namespace = vars(import_module(name))
        self.added_imports: set[str] = set()

    def raise_unsupported_construct(self, node: ast.AST, construct: str) -> Never:
        location = f"{self.name.replace('.', '/')}.py:{getattr(node, 'lineno', 1)}"
        raise BuildError(f"{location}: the compiled build does not support {construct}")

    def import_name_into_module(self, module_name: str, name: str) -> str:
        """Return an identifier that refers, in this module, to `name` of the module `module_name`."""
        alias = f"_{module_name.replace('.', '_')}_{name}"
        self.added_imports.add(f"from {module_name} import {name} as {alias}")
        return alias

    def copy_node_with_imports[NodeT: ast.AST](self, node: NodeT, module_name: str) -> NodeT:
        """Return a copy of `node`, from the module `module_name`, whose global names resolve in this one."""
        node, namespace = deepcopy(node), vars(import_module(module_name))
        for child in ast.walk(node):
            if isinstance(child, ast.Name) and child.id in namespace and module_name != self.name:
                child.id = self.import_name_into_module(module_name, child.id)
        return node
