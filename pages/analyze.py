"""One image: should I worry, and why?"""

import streamlit as st

from dermapp.ui import details, record, shell, source, state, summary, toggles

with shell.page("Analyze"):
    with st.sidebar:
        opened = source.pick()
        downloads = st.container()
        pipeline = toggles.pick()
    with st.container(key="result"):
        if opened is None:
            summary.invite()
        else:
            analysis = state.analysis_of(opened, pipeline)
            summary.draw(opened, analysis)
            with downloads:
                record.downloads(opened, analysis)
            details.draw(opened, analysis)
