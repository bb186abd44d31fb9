import re


def format_reward(completion):
    """One point for a plain sentence that ends in a full stop."""
    return 1.0 if re.fullmatch(r"(\w+\s?)+\.", completion) else 0.0
