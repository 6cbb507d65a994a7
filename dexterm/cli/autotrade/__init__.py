"""dexterm autotrade"""
