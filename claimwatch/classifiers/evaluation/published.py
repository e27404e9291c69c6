"""Macro F1 as the papers print it. None of these was measured by claimwatch."""

# Rojas et al., Augmented CARDS, table 1(a). Their expert set is larger than the public excerpts.
AUGMENTED_CARDS = {
    ("cards", "detection"): "89.1",
    ("cards", "taxonomy"): "73.1",
    ("waterloo", "detection"): "88.2, on another split",
}

# Z-AGI Labs at ClimateActivism 2024, table 1: hate, target and stance.
CASE = {
    "logistic_regression": ("85.2", "55.8", "70.8"),
    "naive_bayes": ("85.2", "54.8", "60.7"),
    "random_forest": ("85.5", "55.0", "67.7"),
    "xgboost": ("82.3", "53.6", "69.9"),
    "lightgbm": ("86.8", "51.0", "60.6"),
    "catboost": ("85.9", "56.0", "70.8"),
    "bilstm": ("84.3", "53.7", "50.1"),
}
# Thapa et al. 2024, the shared task's overview. Its abstract has the letters of A and C swapped.
CASE_BEST = ("91.4", "78.6", "74.8")
