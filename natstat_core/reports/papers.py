"""The studies that the book rebuilds."""

PAPERS = {
    "geisler2009": "Geisler and Perry (2009)",
    "kim2018": "Kim and Burge (2018)",
    "zheng1992": "Zheng (1992)",
    "grunewald1997": "Grunewald and Neumann (1997)",
}
"""Each paper's name, by the key that begins the ids of its figures and claims."""
