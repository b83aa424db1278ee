"""Time as a fixed cost plus a cost per byte, over the sizes where that holds."""

from cipherstats.size_model.model import fit, main_lines, residuals, segments

__all__ = ["fit", "main_lines", "residuals", "segments"]
