"""The dashboard's routes."""

from pathlib import Path

import streamlit as st

PAGES = Path(__file__).resolve().parent / "pages"

st.session_state["routed"] = True  # for dermapp.ui.shell
# No Material icons here: a page's icon becomes the favicon, which the browser would fetch from Google.
st.navigation(
    [
        st.Page(PAGES / "analyze.py", title="Analyze", default=True),
        st.Page(PAGES / "compare.py", title="Compare"),
        st.Page(PAGES / "preprocessing.py", title="Preprocessing"),
        st.Page(PAGES / "learn.py", title="Learn"),
        st.Page(PAGES / "benchmarks.py", title="Benchmarks"),
    ],
    position="top",
).run()
