"""LLM hacking (Baumann et al., 2025): would another model or prompt have changed a finding?"""
