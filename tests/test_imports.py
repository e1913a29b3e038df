from graphlib import TopologicalSorter

import grimp


def test_no_module_is_part_of_an_import_cycle():
    """grimp counts lazy and `TYPE_CHECKING` imports too. A cycle raises `CycleError`, which lists it."""
    graph = grimp.build_graph("ai", "content", "engine", "saves", "tui", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert "engine.flow" in imports["engine.runner"]
    assert set(TopologicalSorter(imports).static_order()) == graph.modules
