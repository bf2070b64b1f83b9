import nbformat
import pytest

from lessons import build

LESSON = """# A lesson

```python
answer = 6 * 7  # SOLUTION
lesson.ex1.check(answer)
```

<!-- #region tags=["solution"] -->
Six sevens.
<!-- #endregion -->

```python tags=["check"]
assert answer == 42
```
"""


@pytest.fixture
def source(tmp_path):
    (tmp_path / "lessons").mkdir()
    (path := tmp_path / "lessons" / "99_demo.md").write_text(LESSON)
    return path


def test_the_learner_gets_no_answers(source):
    cells = [cell.source for cell in build.learner_edition(source).cells]
    assert cells == ["# A lesson", "answer = ...\nlesson.ex1.check(answer)"]
    assert "6 * 7" in build.solutions(source)["99.1"]
    assert build.solutions(source)["99.1"].endswith("Six sevens.")


def test_only_an_untouched_notebook_is_rebuilt(source, tmp_path):
    path = tmp_path / "notebooks" / "99_demo.ipynb"
    build.build([source])
    source.write_text(LESSON.replace("A lesson", "A better lesson"))
    assert build.build([source]) == []
    notebook = nbformat.read(path, as_version=4)
    assert notebook.cells[0].source == "# A better lesson"
    notebook.cells[1].source = "answer = 41"
    nbformat.write(notebook, path)
    assert build.build([source]) == [path]
    assert "41" in path.read_text()
