"""A recommender audit with simulated users: is its finding reproduced, and by what mechanism?"""
