"""The five studies: a module for each one's cases, outputs and claims.

A module takes an audited summary, as from `Results.times`, of printed figures, a campaign or both.
"""
