import pandas as pd
from bs4 import BeautifulSoup
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin

from osmlib.report.text import pipe_table, write_csv


@settings(derandomize=True, deadline=None)
@given(st.text("ab <>&;*_`$|\\[](){}#!=\n", min_size=1).filter(str.strip))
def test_any_text_in_a_table_is_shown_as_typed(text):
    html = (
        MarkdownIt("commonmark")
        .enable("table")
        .use(dollarmath_plugin)
        .render(pipe_table(pd.DataFrame({"name": [text]})))
    )
    (cell,) = BeautifulSoup(html, "html.parser").select("td")
    assert cell.get_text() == " ".join(text.split()) and not cell.find()


def test_exported_text_is_no_formula_and_numbers_stay_numbers(tmp_path):
    write_csv(pd.DataFrame({"=head": ["=1+1", " @x", "plain"], "value": [-1.5, 2, 3]}), tmp_path / "table.csv")
    assert (tmp_path / "table.csv").read_text().splitlines() == ["'=head,value", "'=1+1,-1.5", "' @x,2", "plain,3"]
