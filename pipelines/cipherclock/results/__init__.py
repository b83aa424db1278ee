"""The results stage: a campaign's result tables and the advice that follows from them."""
