"""Two visits of one lesion, or several lesions of one patient."""

from dermapp.ui import lesions, shell, visits

with shell.page("Compare"):
    shell.sections("compare", {"Two visits of one lesion": visits.draw, "Several lesions of one patient": lesions.draw})
