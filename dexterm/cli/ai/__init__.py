"""dexterm ai"""
