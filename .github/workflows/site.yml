# Publishes the website to GitHub Pages. It has not yet been run on GitHub.
name: Site

on:
  push:
    branches: [main]
  workflow_dispatch:

concurrency: site

jobs:
  build:
    runs-on: ubuntu-latest
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: python start.py site
      - uses: actions/upload-pages-artifact@v3
        with:
          path: build/site

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.pages.outputs.page_url }}
    steps:
      - id: pages
        uses: actions/deploy-pages@v4
