"""A page is one HTML file that shows the model and moves it. Its scripts are in `resources/page`."""
