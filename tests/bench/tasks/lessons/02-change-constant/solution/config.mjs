export const HOST = 'localhost';
export const PORT = 8080;
export const RETRIES = 3;
