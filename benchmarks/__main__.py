"""The benchmarks of the learners, one after another. Each also runs alone, by its name."""

from benchmarks import commands, learners, rows, scaling, waiting

for benchmark in (learners, rows, commands, waiting, scaling):
    benchmark.main()
