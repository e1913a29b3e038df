"""Rewrites a module into the subset of Python that mypyc compiles correctly and to fast code."""

import ast
from copy import deepcopy
from typing import is_protocol, is_typeddict

import attrs

from scripts.compiled_build.source_module import (
    SourceModule,
    find_definition_node,
    parse_module,
    parse_statements,
)
from scripts.compiled_build.value_classes import RUNTIME_MODULE, lower_attrs_class, lower_named_tuple


class _ExpressionLowering(ast.NodeTransformer):
    def __init__(self, module: SourceModule) -> None:
        self.module = module

    def visit_Call(self, node: ast.Call) -> ast.expr:
        self.generic_visit(node)
        match node:
            case ast.Call(ast.Name("sum"), [values, *_]):
                # mypyc inlines `sum` as a loop of additions, without the built-in's rounding compensation.
                node.func = ast.Name(self.module.import_name_into_module(RUNTIME_MODULE, "sum_numbers"))
                if isinstance(values, ast.GeneratorExp):
                    node.args[0] = ast.ListComp(values.elt, values.generators)
            case ast.Call(ast.Name("vars"), [argument]) if ast.unparse(argument) != "cls":
                self.module.raise_unsupported_construct(node, "vars() of an instance, which has no __dict__")
        return node

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        if node.attr == "__dict__":
            self.module.raise_unsupported_construct(node, "__dict__")
        return self.generic_visit(node)

    def visit_Name(self, node: ast.Name) -> ast.expr:
        if node.id == "cached_property":
            self.module.raise_unsupported_construct(node, "cached_property, which needs a __dict__")
        if self.module.namespace.get(node.id) is attrs.evolve:
            node.id = self.module.import_name_into_module(RUNTIME_MODULE, "evolve")
        return node

    def visit_Expr(self, node: ast.Expr) -> ast.AST:
        self.generic_visit(node)
        match node.value:
            case ast.Call(
                ast.Attribute(ast.Name("object"), "__setattr__"), [owner, ast.Constant(str(name)), value]
            ):
                return ast.Assign([ast.Attribute(owner, name)], value, lineno=node.lineno)
        return node

    def visit_Compare(self, node: ast.Compare) -> ast.expr:
        """mypyc crashes on `x in (*a, *b)`."""
        self.generic_visit(node)
        match node:
            case ast.Compare(_, [ast.In() | ast.NotIn()], [ast.Tuple(items) | ast.List(items)]):
                if any(isinstance(item, ast.Starred) for item in items):
                    node.comparators = [ast.Call(ast.Name("tuple"), [ast.List(items)])]
        return node

    def visit_ListComp(self, node: ast.ListComp | ast.SetComp | ast.GeneratorExp) -> ast.expr:
        """mypyc does not support unpacking in a comprehension."""
        self.generic_visit(node)
        if isinstance(node.elt, ast.Starred):
            item = ast.Name(f"_item_{node.elt.lineno}_{node.elt.col_offset}")
            node.generators.append(ast.comprehension(item, node.elt.value, [], 0))
            node.elt = item
        return node

    visit_SetComp = visit_GeneratorExp = visit_ListComp


def _generate_forwarding_method(module: SourceModule, name: str, function: ast.expr) -> ast.FunctionDef:
    """Return the method for `name = staticmethod(function)`. A native class overrides only with `def`."""
    target = eval(ast.unparse(function), module.namespace)
    original = find_definition_node(target)
    parameters = module.copy_node_with_imports(original.args, target.__module__)
    if parameters.posonlyargs or parameters.vararg or parameters.kwarg:
        module.raise_unsupported_construct(function, f"the variadic or positional-only parameters of {name}")
    call = ast.Call(
        function,
        [ast.Name(parameter.arg) for parameter in parameters.args],
        [ast.keyword(parameter.arg, ast.Name(parameter.arg)) for parameter in parameters.kwonlyargs],
    )
    parameters.args.insert(0, ast.arg("self"))
    body = ast.Expr(call) if ast.unparse(original.returns) == "None" else ast.Return(call)
    return ast.FunctionDef(
        name, parameters, [body], returns=module.copy_node_with_imports(original.returns, target.__module__)
    )


def _lower_class_member_for_mypyc(module: SourceModule, member: ast.stmt) -> list[ast.stmt]:
    match member:
        case ast.Assign([ast.Name("__slots__")]):
            return []
        case ast.Assign(targets, ast.Call(ast.Name("staticmethod"), [function])):
            return [_generate_forwarding_method(module, ast.unparse(target), function) for target in targets]
        case ast.Assign([ast.Name() as target], value):  # mypyc would make it an instance attribute
            return [
                ast.AnnAssign(
                    target, ast.Name(module.import_name_into_module("typing", "ClassVar")), value, 1
                )
            ]
    return [member]


def _lower_class_for_mypyc(
    module: SourceModule, node: ast.ClassDef, trait_classes: set[type]
) -> list[ast.stmt]:
    cls, following_statements = module.namespace[node.name], []
    if is_protocol(cls) or is_typeddict(cls) or issubclass(cls, BaseException):
        return [node]
    node.body = [lowered for member in node.body for lowered in _lower_class_member_for_mypyc(module, member)]
    if issubclass(cls, tuple):
        lower_named_tuple(module, node)
    elif node.decorator_list:
        following_statements = lower_attrs_class(module, node, cls)
    # The campaign, content entries and plug-ins subclass compiled classes.
    mypyc_attr = module.import_name_into_module("mypy_extensions", "mypyc_attr")
    node.decorator_list = [ast.Name(f"{mypyc_attr}(allow_interpreted_subclasses=True)")]
    if cls in trait_classes:
        node.decorator_list.append(ast.Name(module.import_name_into_module("mypy_extensions", "trait")))
    return [node, *following_statements]


def _lower_statement_for_mypyc(
    module: SourceModule, statement: ast.stmt, trait_classes: set[type]
) -> list[ast.stmt]:
    """Lower a module-level statement. `Final` lets mypyc inline a constant instead of looking it up."""
    match statement:
        case ast.ClassDef():
            return _lower_class_for_mypyc(module, statement, trait_classes)
        case ast.Assign([ast.Name(name) as target], value) if name.isupper() and len(name) > 1:
            return [
                ast.AnnAssign(target, ast.Name(module.import_name_into_module("typing", "Final")), value, 1)
            ]
        case ast.AnnAssign(ast.Name(name), annotation) if name.isupper():
            if not ast.unparse(annotation).startswith("Final"):
                statement.annotation = ast.Subscript(
                    ast.Name(module.import_name_into_module("typing", "Final")), annotation
                )
        case ast.Import() | ast.ImportFrom():
            statement.is_lazy = False  # mypyc has no lazy imports
    return [statement]


def lower_modules_for_mypyc(module_names: list[str]) -> dict[str, str]:
    """Return the lowered source code of each of the importable `module_names`, or raise `BuildError`."""
    modules = [SourceModule(name) for name in module_names]
    classes = [
        value
        for module in modules
        for value in module.namespace.values()
        if isinstance(value, type) and value.__module__ == module.name
    ]
    trait_classes = {base for cls in classes for base in cls.__bases__[1:]}  # mypyc's multiple inheritance
    sources = {}
    for module in modules:
        tree = deepcopy(parse_module(module.name))
        tree.body = [
            lowered
            for node in tree.body
            for lowered in _lower_statement_for_mypyc(module, node, trait_classes)
        ]
        _ExpressionLowering(module).visit(tree)
        index = int(ast.get_docstring(tree) is not None)
        tree.body[index:index] = parse_statements("\n".join(sorted(module.added_imports)))
        sources[module.name] = ast.unparse(ast.fix_missing_locations(tree)) + "\n"
    return sources
