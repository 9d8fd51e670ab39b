"""The dashboard's parts. With pages/ and app.py, the only code that imports Streamlit."""
