"""SimBench (Hu et al., 2025): does a simulator match a group's distribution of answers?"""
