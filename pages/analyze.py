"""One image: should I worry, and why?"""

import streamlit as st

from dermapp.ui import details, shell, source, state, summary, toggles

with shell.page("Analyze"):
    with st.sidebar:
        case = source.pick()
        pipeline = toggles.pick()
    with st.container(key="result"):
        if case is None:
            summary.invite()
        else:
            analysis = state.analysis_of(case, pipeline)
            summary.draw(analysis, case.origin)
            details.draw(analysis)
