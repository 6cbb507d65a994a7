"""dexterm tape"""
