"""Measured figures, replayed from saved scores. Needs no dataset and no TensorFlow."""

import streamlit as st

from dermapp.errors import DermappError
from dermapp.ui import own_models

SECTIONS = {
    "Our models": own_models.show_accuracy,
    "Robustness": own_models.show_robustness,
    "Outline, ABCD and screening": own_models.show_other_stages,
}

st.subheader("Benchmarks")
section = st.radio("Section", list(SECTIONS), horizontal=True, label_visibility="collapsed", key="benchmark_section")
try:
    SECTIONS[section]()
except DermappError as error:
    st.error(str(error))
