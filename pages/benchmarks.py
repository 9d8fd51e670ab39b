"""Measured figures, replayed from saved scores. Needs no dataset and no TensorFlow."""

from dermapp.ui import own_models, paper_tables, shell

with shell.page("Benchmarks"):
    shell.sections(
        "benchmarks",
        {
            "Our models": own_models.show_accuracy,
            "Robustness": own_models.show_robustness,
            "Other stages": own_models.show_other_stages,
            "The four papers": paper_tables.show_papers,
            "Leaderboard": paper_tables.show_leaderboard,
        },
    )
