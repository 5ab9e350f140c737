"""Takes the figures in docs/performance.md, and prints them as Markdown.

Run each as `python -m benchmarks.NAME`, with the `dev` extra. `--help` gives its options.

    peers           speed, size and coverage beside other servers
    quality         how often one search gives the answer, on a history with labelled questions
    question_sets   the same on published sets, which bring their own conversations
    meaning         what search by meaning costs
    speed           every command, tool and page, and an import in each format
    sources         the first index of each source
    steps           where the time goes in an index and in a search
    huge            the memory that one huge input takes
    endurance       kills, crowds and appends, for minutes
    redaction       what finding secrets costs

The other modules are their parts.
"""
