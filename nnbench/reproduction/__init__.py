"""The two papers: their claims judged by our runs, and the page that shows them."""
