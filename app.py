"""The dashboard's routes."""

from pathlib import Path

import streamlit as st

PAGES = Path(__file__).resolve().parent / "pages"

st.navigation(
    [
        st.Page(PAGES / "analyze.py", title="Analyze", icon=":material/search:", default=True),
        st.Page(PAGES / "benchmarks.py", title="Benchmarks", icon=":material/leaderboard:"),
    ],
    position="top",
).run()
