import pytest

from sawtree import read_graph


@pytest.fixture
def read(tmp_path):
    """Writes text or bytes to a file, exactly as given, and reads it as a graph."""

    def write_and_read(content, name="graph.txt", **options):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_graph(path, **options)

    return write_and_read


@pytest.fixture
def named():
    """A graph's labels, and its edges under them."""

    def describe(graph):
        labels = list(graph.labels)
        return labels, [(labels[u], labels[v]) for u, v in graph.edges.tolist()]

    return describe
