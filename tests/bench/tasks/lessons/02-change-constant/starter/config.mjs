export const HOST = 'localhost';
export const PORT = 3000;
export const RETRIES = 3;
