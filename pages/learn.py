"""For teaching: a lesion to redraw, the methods step by step, and a quiz."""

from dermapp.ui import drawing, quiz, shell, walkthrough

with shell.page("Learn"):
    shell.sections(
        "learn",
        {
            "Draw a lesion": drawing.draw,
            "LBP": walkthrough.lbp,
            "GLCM": walkthrough.glcm,
            "Grad-CAM": walkthrough.gradcam,
            "Quiz": quiz.draw,
        },
    )
