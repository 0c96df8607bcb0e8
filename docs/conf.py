"""Build the manual with ``sphinx-build docs OUT``."""

project = "shatterproof"
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
html_theme = "furo"
myst_heading_anchors = 3
default_role = "code"
autodoc_member_order = "bysource"
autodoc_typehints = "none"
autodoc_default_options = {
    "exclude-members": ", ".join(f"set_{m}_request" for m in ("fit", "predict", "score"))
}
